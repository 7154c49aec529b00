"""A torch model as a circuit."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from factored.base.extras import require
from factored.causal.circuits.circuit import Circuit
from factored.causal.circuits.nodes import DomainLike
from factored.neural.sites import Site

if TYPE_CHECKING:
    from torch import nn

__all__ = ["from_torch", "require_torch"]


def from_torch(
    model: "nn.Module",
    sites: Mapping[Any, Site],
    *,
    output: Callable[..., Any] | None = None,
    inputs: Mapping[Any, DomainLike] | None = None,
    encode: Callable[..., Any] | None = None,
    batch_size: int | None = None,
    example: Any = None,
) -> Circuit:
    """Return a model as a circuit, with the input ``"x"``, a node for each site, and the output ``"out"``.

    Each node reads the input and all sites that run before it. An edge stands for every path of the network
    that passes no other site, so sites need not cut the network. The model runs where it is, as in
    evaluation mode and without gradients, and is left as it was. A batch of cases costs one pass for each
    distinct input, and for each distinct patch a pass from the first layer and position that it reaches.

    Parameters
    ----------
    model
        Any module that takes a batch, or a Hugging Face model. It is not copied.
    sites
        The nodes, by name. Those in one module must not overlap.
    output
        Takes what the model returns on a batch and, if it has a second parameter, the batch's inputs. It
        gives one row for each case, where whole numbers are labels. By default the logits or first tensor.
    inputs, encode
        Other inputs than ``"x"``, as for `Circuit`, and a function that makes the model's batch from one
        array for each. By default they are stacked, as tokens are. With finite inputs, the nodes have
        histories.
    batch_size
        The most cases in one pass. By default, as many as have about 2,000 tokens or two million numbers.
    example
        A batch of the model's input, to learn in which order the sites run. It is needed only where an error
        asks for it.

    Returns
    -------
    Circuit
        Its input takes tensors, arrays or a tokenizer's output, whose rows become `Prompt` objects.

    Raises
    ------
    InputError
        If a module is unknown or has no heads; and at the first run, if a site does not fit its module.
    ImportError
        If torch is not installed.

    Examples
    --------
    >>> from torch import nn
    >>> model = nn.Sequential(nn.ReLU(), nn.Softmax(dim=-1))
    >>> low = from_torch(model, {"first": Site("0", units=[0])}, output=lambda y: y.argmax(-1))
    >>> low.evaluate({"x": [1.0, 2.0]})["out"], low.evaluate({"x": [1.0, 2.0]}, do={"first": [3.0]})["out"]
    (1, 0)
    """
    require_torch()
    from factored.neural.engine.network import SitedModel
    from factored.neural.engine.nodes import Feed, circuit_of

    return circuit_of(SitedModel(model, sites, output, batch_size, example), Feed.of(inputs, encode))


def require_torch() -> None:
    """Say how to install torch, if it is missing."""
    require("torch", needed_by="neural networks", extra="neural")
