import torch


def pad_samples(samples, value):
    return torch
