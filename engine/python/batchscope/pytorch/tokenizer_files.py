"""A `save_pretrained` folder as `transformers` reads it, without `transformers`."""

import json
from pathlib import Path
from typing import Any

from tokenizers import AddedToken, Tokenizer

_ADDED_OPTIONS = ("lstrip", "rstrip", "single_word", "normalized", "special")


def _read_text(file: Path) -> str:
    data = file.read_bytes()
    try:
        return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252")


def _content(token: Any) -> Any:
    return token.get("content") if isinstance(token, dict) else token


class TokenizerFiles:
    def __init__(self, location: Path) -> None:
        file = location / "tokenizer.json" if location.is_dir() else location
        self._folder = file.parent if file.name == "tokenizer.json" else None
        self.tokenizer = Tokenizer.from_str(_read_text(file))
        self.truncation = self.tokenizer.truncation
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        config = self._beside("tokenizer_config.json")
        if "added_tokens_decoder" not in config:
            config |= self._beside("special_tokens_map.json")
        extra = config.get("extra_special_tokens") or config.get("additional_special_tokens") or []
        members = config | (extra if isinstance(extra, dict) else {})
        #: `bos_token`, `eos_token` and the like.
        self.named: dict[str, str] = {
            key: text
            for key, token in members.items()
            if key.endswith("_token") and isinstance(text := _content(token), str)
        }
        self.cuts_start: bool = config.get("truncation_side") == "left"
        self.templates = self._templates(config.get("chat_template"))
        #: Every token that is matched whole.
        self.added = {token.content for token in self.tokenizer.get_added_tokens_decoder().values()}
        special = [*self.named.values(), *(map(_content, extra) if isinstance(extra, list) else [])]
        listed = config.get("added_tokens_decoder", {}).values()
        for token in [*listed, *({"content": text, "special": True} for text in special)]:
            if token["content"] not in self.added:
                options = {key: token[key] for key in _ADDED_OPTIONS if key in token}
                self.tokenizer.add_tokens([AddedToken(token["content"], **options)])
                self.added.add(token["content"])

    def _beside(self, name: str) -> dict[str, Any]:
        file = self._folder and self._folder / name
        return dict(json.loads(_read_text(file))) if file and file.exists() else {}

    def _templates(self, listed: Any) -> dict[str, str]:
        """Files of their own replace those in the config."""
        files = {}
        if self._folder:
            files = {"default": self._folder / "chat_template.jinja"}
            files |= {file.stem: file for file in self._folder.glob("additional_chat_templates/*.jinja")}
        if own := {name: _read_text(file) for name, file in files.items() if file.exists()}:
            return own
        return (
            {"default": listed} if isinstance(listed, str) else {one["name"]: one["template"] for one in listed or []}
        )
