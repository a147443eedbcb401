"""Computing on encrypted data. `docs/python.md` is the manual.

Bad arguments raise `ValueError` or `TypeError`, and what an appliance refuses raises `ApplianceError`.
"""

from . import distances, mife, modular, paillier
from ._client import Appliance, Client
from ._model import Encryptor, Model
from ._native import ApplianceError
from ._scheme import CURVES, Ciphertext, FunctionKey, KeySet, MasterKey, PublicKey

__all__ = [
    "CURVES",
    "Appliance",
    "ApplianceError",
    "Ciphertext",
    "Client",
    "Encryptor",
    "FunctionKey",
    "KeySet",
    "MasterKey",
    "Model",
    "PublicKey",
    "distances",
    "mife",
    "modular",
    "paillier",
]
