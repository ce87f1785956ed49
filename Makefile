RUN := tools/run

.PHONY: reference pictures demo qgis zip test test-install validity bench bench-wide lint messages

demo: ## Run the main jobs on the example sea; leaves a project, pictures and reports in demo/
	$(RUN) python -m shelfsea.tools.demo demo

qgis: ## Open the desktop with this checkout as its plugin
	$(RUN) qgis --noversioncheck

zip: ## Write dist/shelfsea-VERSION.zip, for Plugins > Install from ZIP
	$(RUN) python tools/make_zip.py dist

reference: ## Rewrite the algorithm reference from the code
	$(RUN) python -m shelfsea.tools.reference docs/reference

pictures: ## Retake the manual's pictures, which the desktop's tests make on their way
	SHELFSEA_PICTURES="$(CURDIR)/docs/images" $(RUN) pytest tests/desktop

test:
	$(RUN) pytest --numprocesses=2 --dist=loadfile

test-install: ## Install on stock QGISes, and test on the oldest; needs the network, and root for Debian
	$(RUN) pytest --capture=no tests/install/from_scratch.py tests/install/oldest.py

validity: ## Run the null and power trials; ROWS="causal anomalies.recall" picks trials
	@$(RUN) python -m shelfsea.validity $(ROWS)

# The peers go beside the environment and not into it, so that nothing else can come to need them.
bench: ## Time Shelf Sea beside its peers; ROWS="network bpi" picks rows
	@$(RUN) bash -c 'peers=$$CONDA_PREFIX-peers-$$(cksum <benchmarks/peers.txt | cut -d" " -f1); \
		[ -d "$$peers" ] || pip install -q --no-deps --ignore-installed --prefix "$$peers" -r benchmarks/peers.txt >&2; \
		PYTHONPATH=$$PYTHONPATH:$$(echo $$peers/lib/python*/site-packages) python -m shelfsea.benchmarks $(ROWS)'

# With Python's bytecode kept between runs, as it is for users.
bench-wide: ## Time every algorithm at two sizes, in each way of running it; ROWS picks rows, SCALES sizes
	@env -u PYTHONDONTWRITEBYTECODE $(RUN) python -m shelfsea.benchmarks.wide $(ROWS)

# mypy checks the package under its real name, through the link that tools/run makes.
lint:
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) bandit --quiet --recursive plugin.py algorithms api dependencies processing reports ui
	$(RUN) bash -c 'cd "$$QGIS_PLUGINPATH" && mypy --config-file shelfsea/pyproject.toml -p shelfsea'

messages: ## Gather the translatable strings into i18n/, and compile the translations
	$(RUN) python tools/messages.py
