"""Warehouses made from a seed, whose truth is known, and judges that hold wmsdiag's answers against that truth.

docs/testing.md describes the method. Only `workspace.py` imports wmsdiag, so the truth cannot share a mistake with it.
wmsdiag runs in this process, with a simulated network and clock, so a seed always runs the same way. Each seed draws
some of the judges, and one that is named with `--judge` runs on every seed.

What varies:

- `warehouse/`: names, keys, links, shared and stale codes, zones, and rows that change between pages.
- `tenant/`: page caps, failing endpoints, collations, and what each LINQ provider cannot translate.
- `logs/`: layouts, encodings, zones, rolling files and courses of errors. Steady errors are spread evenly there, so
  only the judge `checks` measures how often chance alone gives a trend.
- `troubles/`: working weeks, ways to write a state or a duration, and the planted troubles.
- `dictionary/`: vocabularies, shapes of references, regenerated ids, and elements that come or go between pages.

To extend it:

- Draw a new trait where it matters, with `case.has`, `case.pick` or `case.size`. Each name has its own random stream.
- Add an entity to `warehouse/concepts.py`, its words to `naming.py`, and its records to `story.py`.
- A judge is a module in `judges/` with a `JUDGE`. Give it a test in which it catches an answer that was tampered with.
- The tenant has its own interpreter of the C# that the tools send. Any other form stops the run with
  `SimulatorGapError`, and never passes for a server's error. Add it to `tenant/scalars.py` or `sequences.py`.
- `scenarios/simulated` is recorded on this server, so a change to `tenant/` may call for `make scenarios`.
"""
