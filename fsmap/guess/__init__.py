"""Works out the settings that are not given, from the project and the built site. It runs none of their code.

`locate` finds the root, the base URL and the host, once for a run. `work_out` finds the rest, for each update.
"""
