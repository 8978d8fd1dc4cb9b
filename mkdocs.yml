site_name: joint-qe
strict: true
theme:
  name: readthedocs
  highlightjs: false  # it would load from the network
exclude_docs: "*.py*"
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
nav:
  - index.md
  - install.md
  - Check an app or a client's file: [check.md, resources.md, jobs.md, review.md, rules.md]
  - Score or filter a corpus: [score.md, compare.md, decide.md, python.md, serve.md, pipelines.md, tuning.md]
  - Work with an engine:
      [engines.md, research.md, tutorial.md, training.md, fairseq.md, deepspeed.md, forest.md, method.md, results.md]
  - Look something up:
      [models.md, performance.md, reference/cli.md, reference/config.md, reference/python.md, formats.md, glossary.md]
  - Contribute: [contributing.md, architecture.md]
