"""Prints the OpenAPI document. `make openapi` saves it."""

import sys

from nextword.api.app import openapi_document

sys.stdout.buffer.write(openapi_document().encode())
