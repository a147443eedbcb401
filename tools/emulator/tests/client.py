"""Usage: client.py HOST:PORT CA BODY, with TOKEN in the environment. Decrypts with the standard library alone."""

import http.client
import json
import os
import ssl
import sys
from pathlib import Path

address, ca, body = sys.argv[1:]
context = ssl.create_default_context(cafile=ca)
context.verify_flags |= ssl.VERIFY_X509_STRICT
connection = http.client.HTTPSConnection(address, context=context)
headers = {"Authorization": f"Bearer {os.environ['TOKEN']}"}
connection.request("POST", "/v1/qf/decrypt?keys=-", Path(body).read_bytes(), headers)
reply = json.load(connection.getresponse())
print(connection.sock.version(), *reply["results"])
