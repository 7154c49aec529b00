"""Certificates as theorems for the Lean proof assistant. Writing them needs no Lean."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
