#!/usr/bin/env python3
"""Asks an agent a question, and holds the envelope against orcr's published schema.

Usage: caller.py QUESTION. It needs the package jsonschema.
"""

import json
import subprocess
import sys

import jsonschema


def orcr(*args, stdin=""):
    # A failure prints an envelope too, so the exit code adds nothing.
    done = subprocess.run(["orcr", *args], input=stdin, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, encoding="utf-8")
    return json.loads(done.stdout)


# The same as schemas/envelope.json in orcr's package. It covers every kind of result.
schema = orcr("contract", "--schema", "envelope")["result"]["schema"]

envelope = orcr("agent", "ask", "--profile", "explore", "--fail-blocked", "-p", "-", stdin=sys.argv[1])
jsonschema.Draft7Validator(schema).validate(envelope)

for warning in envelope["warnings"]:
    print(f"warning: {warning}", file=sys.stderr)
if not envelope["ok"]:
    sys.exit("{code}: {message}".format(**envelope["error"]))
print(envelope["result"]["text"])
