"""The validator of the vectors."""

import json

import jsonschema

from pmlexact.testing import vectors_schema

VALIDATOR = jsonschema.Draft202012Validator(json.loads(vectors_schema()))
