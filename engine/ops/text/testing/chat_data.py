"""Small tokenizers, with templates in the styles of the common model families, and conversations that try them."""

import json
import re

from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers
from transformers import LlamaTokenizer, PreTrainedTokenizerFast

# « and » stand where the assistant's part starts and ends.
TEMPLATES = {
    "qwen": r"""
{%- if tools %}
    {{- '<|im_start|>system\nYou may call:' }}
    {%- for tool in tools %}{{ '\n' ~ tool | tojson }}{% endfor %}
    {{- '<|im_end|>\n' }}
{%- endif %}
{%- for message in messages %}
    {{- '<|im_start|>' + message.role + '\n' }}
    {%- if message.role != 'assistant' %}{{ message.content }}<|im_end|>
{% else -%}
        {%- set said = message.content or '' %}
        {%- set thought = said.split('</think>')[0].split('<think>')[-1] if '</think>' in said else '' %}
        {%- set said = said.split('</think>')[-1].lstrip('\n') -%}
        «{% if loop.last %}{{ '<think>\n' + thought.strip('\n') + '\n</think>\n\n' }}{% endif %}{{ said }}
        {%- for call in message.tool_calls %}<call>{{ call.function | tojson }}</call>{% endfor -%}
        <|im_end|>»{{ '\n' }}
    {%- endif %}
{%- endfor %}
{%- if add_generation_prompt %}{{ '<|im_start|>assistant\n' }}{% endif %}""",
    "llama3": r"""{{- bos_token }}Today is {{ strftime_now('%Y') }}, {{ mood }}. {{ tools }}
{% for message in messages %}
    {{- '<|head|>' + message['role'] + '<|/head|>\n\n' }}
    {%- if 'tool_calls' in message -%}
        «{{ message.tool_calls[0].function.arguments }}<|eom_id|>»
    {%- elif message.role == 'assistant' -%}
        «{{ message.content | trim }}<|eot_id|>»
    {%- else -%}
        {{ message.content | trim }} ({{ message.content | length }})<|eot_id|>
    {%- endif %}
{%- endfor %}
{%- if add_generation_prompt %}{{ '<|head|>assistant<|/head|>\n\n' }}{% endif %}""",
    "llama2": r"""{% for message in messages %}
{% if message.role == 'system' %}{{ '<<SYS>>' + message.content + '<</SYS>>' }}
{% elif message.role == 'assistant' %}«{{ ' ' + (message.content or '').strip() + ' ' + eos_token }}»
{%- else %}{{ bos_token + '[INST] ' + message.content.strip() + ' [/INST]' }}{% endif %}
{% endfor %}""",
    "mistral": r"""{%- set asked = messages | selectattr('role', 'equalto', 'user') | list %}{{ bos_token }}
{%- for message in messages if message.role != 'system' %}
    {%- if message.role == 'assistant' %}«{{ ' ' + message.content | trim + eos_token }}»
    {%- elif message == asked[-1] and messages[0].role == 'system' %}[INST] {{ messages[0].content }}

{{ message.content }}[/INST]
    {%- else %}[INST] {{ message.content }}[/INST]{% endif %}
{%- endfor %}""",
    "gemma": r"""{{ bos_token }}{% for message in messages %}
{{ '<start_of_turn>' + ('model' if message.role == 'assistant' else message.role) + '\n' }}
{%- if message.role == 'assistant' %}«{{ message.content | trim }}<end_of_turn>»
{%- else %}{{ message.content | trim }}<end_of_turn>{% endif %}{{ '\n' }}
{%- endfor %}{% if add_generation_prompt %}{{ '<start_of_turn>model\n' }}{% endif %}""",
}
SPECIAL = ["<|im_start|>", "<|im_end|>", "<|head|>", "<|/head|>", "<|eot_id|>", "<|eom_id|>"]
SPECIAL += ["<start_of_turn>", "<end_of_turn>"]
TOOLS = [{"type": "function", "function": {"name": "añadir", "parameters": {"least": 1e-07, "strict": True}}}]
CALL = {"type": "function", "function": {"name": "añadir", "arguments": {"a": 1.5, "b": "it's\n", "c": None}}}


def turns(*texts, system=None):
    said = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(texts)]
    return [{"role": "system", "content": system}, *said] if system else said


ROWS = [
    {"messages": turns("How many eggs are left?", "9 eggs are left.")},
    {"messages": turns("Say yes 😀", "yes", "Say yes 😀", "yes", "Again 日本", "😀 yes é", system="Be brief.")},
    {"messages": turns(" \x1c padded\ufeff", "\n\n \x85 the answer \ufeff\n", "assistant", "assistant")},
    {
        "messages": turns(
            "Why?", "<think>\nhm\n</think>\n\nBecause.", "And?", "<think>\n so \n</think>\n\n That is all."
        )
    },
    {"messages": turns("Anyone there?")},
    {"messages": turns("Nothing?", "", "{{ 1 + 1 }}", "{% raw %}")},
    {
        "messages": [
            *turns("Add them."),
            {"role": "assistant", "content": None, "tool_calls": [CALL]},
            {"role": "tool", "content": "3"},
            {"role": "assistant", "content": "It is 3."},
        ],
        "tools": TOOLS,
    },
]


def marked(template):
    return template.replace("«", "{% generation %}").replace("»", "{% endgeneration %}")


def unmarked(template):
    return template.replace("«", "{% if true %}").replace("»", "{% endif %}")


def _trained(pre_tokenizer, **options):
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizer
    texts = [json.dumps(ROWS, ensure_ascii=False), *(re.sub(r"\W+", " ", text) for text in TEMPLATES.values())]
    tokenizer.train_from_iterator(texts, trainers.BpeTrainer(vocab_size=600, show_progress=False, **options))
    return tokenizer


def byte_level():
    """As GPT-2's, Qwen's and Llama 3's."""
    splitter = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer = _trained(splitter, initial_alphabet=splitter.alphabet())
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.post_processor = processors.ByteLevel(trim_offsets=False)
    named = {"bos_token": "<|begin|>", "eos_token": "<|end|>", "pad_token": "<|pad|>"}
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, extra_special_tokens=SPECIAL, **named)


def sentence_piece():
    """As Llama 2's, Mistral's and Gemma's. It has no pad token."""
    first = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256))]
    model = json.loads(_trained(pre_tokenizers.Metaspace(), special_tokens=first).to_str())["model"]
    merges = [tuple(merge) for merge in model["merges"]]
    return LlamaTokenizer(model["vocab"], merges, extra_special_tokens=SPECIAL, add_bos_token=True)
