# Run from the repository's root as `make proofs`, which sets up the Python environment first.
PYTHON := $(abspath ../.venv/bin/python)
VERSION := $(shell sed 's/.*:v//' lean/lean-toolchain)
OWN_LEAN := $(abspath ../.lean)/$(VERSION)

LAKE := $(shell command -v lake)
ifeq ($(LAKE),)
LAKE := $(OWN_LEAN)/bin/lake
TOOLCHAIN := $(OWN_LEAN)/installed
endif

.PHONY: check build theorems

check: build
	cd .. && FACTORED_LAKE="$(LAKE)" "$(PYTHON)" -m pytest -q tests/lean/test_in_lean.py

# A `sorry` is a warning, so warnings fail.
build: $(TOOLCHAIN)
	cd lean && "$(LAKE)" build --wfail Factored Theorems
	cd lean && "$(LAKE)" env lean --run Audit.lean

theorems:
	"$(PYTHON)" restate.py

$(OWN_LEAN)/installed:
	@command -v micromamba >/dev/null || \
		{ echo "Install elan, which gives Lean's 'lake', or micromamba, and run this again." >&2; exit 1; }
	rm -rf "$(OWN_LEAN)"
	micromamba create --yes --quiet --prefix "$(OWN_LEAN)" --channel conda-forge lean4=$(VERSION)
	touch "$@"
