# uv is installed into the checkout, so Python, git and make are all that a machine needs.
PYTHON ?= python3
UV_VERSION := 0.14.0
UV := .uv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)/uv

.PHONY: run test lint

run: $(UV)
	$(UV) run --no-dev evoflock $(ARGS)

test: $(UV)
	$(UV) run --all-extras pytest $(ARGS)

lint: $(UV)
	$(UV) run --all-extras ruff check
	$(UV) run --all-extras ruff format --check
	$(UV) run --all-extras mypy
	$(UV) run --all-extras lint-imports

$(UV):
	$(PYTHON) -m venv .uv
	$(dir $(UV))python -m pip install --quiet uv==$(UV_VERSION)
