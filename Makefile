PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
# The agent frameworks pin their own versions of things, so they get an environment to themselves.
FRAMEWORKS_VENV ?= .venv-frameworks
AI_SDK = tests/frameworks/ai_sdk

.PHONY: run chat test lint openapi notebook test-browsers test-lab test-peers test-frameworks test-shipping bench soak

run: $(VENV)/has-server ## Start the server; ARGS="--port 8001" passes options
	$(BIN)/nextword serve $(ARGS)

chat: $(VENV)/has-transformer ## Start it with a real chat model too, which is downloaded once
	$(BIN)/nextword serve --model hf:HuggingFaceTB/SmolLM2-135M-Instruct $(ARGS)

# It starts Python hundreds of times, so it keeps bytecode even where that is turned off.
test: $(VENV)/has-test ## The main suite, through real servers
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: $(VENV)/has-test $(VENV)/has-lint ## ruff, strict mypy, and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

openapi: $(VENV)/has-server ## Write openapi.yaml again
	$(BIN)/python -m nextword.api > openapi.yaml

notebook: $(VENV)/has-server ## Write the lab's notebook again, from docs/lab.md
	$(BIN)/python -m tests.docs.lab_notebook

test-browsers: $(VENV)/has-test $(VENV)/has-firefox ## The playground; needs Chromium, Firefox and geckodriver
	$(BIN)/pytest --numprocesses 2 --dist loadfile tests/playground $(ARGS)

test-lab: $(VENV)/has-test $(VENV)/has-lab ## The lab: its page, checker and notebook, with GPT-2
	$(BIN)/pytest tests/lab $(ARGS)

test-peers: $(VENV)/has-test $(VENV)/has-peers ## Against KenLM, NLTK, transformers and schemathesis
	$(BIN)/pytest tests/peers $(ARGS)

test-frameworks: $(FRAMEWORKS_VENV)/has-frameworks $(AI_SDK)/node_modules ## LangChain, LiteLLM, agents, the AI SDK and lm-eval
	$(FRAMEWORKS_VENV)/bin/pytest tests/frameworks $(ARGS)

test-shipping: $(VENV)/has-test ## Wheels, git installs, the Dockerfile, Compose and nginx
	$(BIN)/pytest tests/shipping $(ARGS)

bench: $(VENV)/has-test $(VENV)/has-peers ## Speed and memory; see docs/performance.md
	$(BIN)/python -m tests.benchmarks $(ARGS)

soak: $(VENV)/has-test ## 100,000 mixed requests on loopback
	$(BIN)/python -m tests.benchmarks.soak $(ARGS)

$(VENV)/has-server: pyproject.toml client/pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11+ is needed. Name one: make PYTHON=python3.12 ...")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet -e . -e ./client
	@touch $@

$(VENV)/has-test $(VENV)/has-firefox $(VENV)/has-lint $(VENV)/has-lab $(VENV)/has-peers $(VENV)/has-transformer: $(VENV)/has-%: $(VENV)/has-server
	$(BIN)/python -m pip install --quiet -e ".[$*]"
	@touch $@

$(FRAMEWORKS_VENV)/has-frameworks: pyproject.toml tests/frameworks/requirements.txt
	$(PYTHON) -m venv $(FRAMEWORKS_VENV)
	$(FRAMEWORKS_VENV)/bin/python -m pip install --quiet uv
	$(FRAMEWORKS_VENV)/bin/uv pip install --quiet --python $(FRAMEWORKS_VENV) \
		-e ".[transformer]" -e ./client -r tests/frameworks/requirements.txt
	@touch $@

$(AI_SDK)/node_modules: $(AI_SDK)/package.json
	cd $(AI_SDK) && npm install --loglevel=error --no-package-lock --no-audit --no-fund --ignore-scripts
	@touch $@
