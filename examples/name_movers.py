"""Find GPT-2's name-mover heads, by patching each head's paths to the logits.

After "When Mary and John went to the store, John gave a drink to", GPT-2 prefers " Mary" to " John". Wang et
al. (2022) report that heads 9.9, 9.6 and 10.0 write that answer. The model is downloaded (550 MB). Give a
path to get a heat map too.
"""

import random
import sys

from transformers import AutoModelForCausalLM, AutoTokenizer

import factored as ff
from factored.neural import Site, logit_difference, sweep

NAMES = ["Anna", "David", "Emma", "George", "Helen", "Jack", "Laura", "Mark", "Nancy", "Paul", "Sarah", "Tom"]
TEMPLATES = [
    "After {} and {} left the library, {} lent a pencil to",
    "While {} and {} were waiting at the airport, {} passed a sandwich to",
    "Once {} and {} had reached the beach, {} threw a towel to",
]

model = AutoModelForCausalLM.from_pretrained("openai-community/gpt2")
tokenizer, rng = AutoTokenizer.from_pretrained("openai-community/gpt2"), random.Random(0)
texts, others, right, wrong = [], [], [], []
for template in TEMPLATES * 8:
    receiver, giver, *strangers = rng.sample(NAMES, 5)
    texts.append(template.format(*rng.sample([receiver, giver], 2), giver))
    others.append(template.format(*strangers))  # Three new names, so that there is nothing to move.
    right.append(tokenizer.encode(f" {receiver}")[0])
    wrong.append(tokenizer.encode(f" {giver}")[0])

effects = sweep(
    model,
    lambda layer, head: Site(f"transformer.h.{layer}.attn", head=head, position=-1),
    {"layer": model.config.n_layer, "head": model.config.n_head},
    pairs=({**tokenizer(texts), "right": right, "wrong": wrong}, tokenizer(others)),
    output=logit_difference("right", "wrong"),
    to="out",
)
print(f"the logit difference is {effects.expected.mean():.2f}, and these heads change it most:\n{effects}")
movers = [f"{layer}.{head}" for (layer, head), change in effects.strongest().items() if change < 0]
print("name movers:", *movers[:3])
if sys.argv[1:]:
    ff.draw.heat_map(effects, path=sys.argv[1])
