"""One module for each op or small family: its definitions, gradients, rules and API function.

Each is found by its place here, and imported when it is first needed.
"""
