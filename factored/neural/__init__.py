"""Torch models as circuits: sites to patch, sweeps over them, and subspaces learned by gradient."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
