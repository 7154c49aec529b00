"""What runs the models. These modules alone import torch, and are themselves imported only on use."""
