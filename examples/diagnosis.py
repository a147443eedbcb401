"""A diagnosis from encrypted measurements, with the three parties apart. The appliance gives only the label.

The data is the Breast Cancer Wisconsin (Diagnostic) set of Wolberg, Street and Mangasarian, as scikit-learn ships it.
Run it after `pip install ./tools/python scikit-learn pandas`.
"""

from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import scotopic

data = load_breast_cancer(as_frame=True)
known, patients, labels, truth = train_test_split(
    data.data, data.target_names[data.target], test_size=20, random_state=0
)

# The model's owner, who is also the key authority.
pipeline = make_pipeline(StandardScaler(), LogisticRegression()).fit(known, labels)
model = scotopic.Model.from_sklearn(pipeline, known)
print(model.report)
public, keys = model.keygen()

# The clinic, which has only the public key.
batch = public.encrypt_rows(patients)

# The operator, who learns one word about each patient.
with scotopic.Appliance() as appliance:
    appliance.put_set("diagnosis", keys, reveal="label", quota=100)
    diagnoses = appliance.predict("diagnosis", batch, public)

print(f"{sum(diagnoses == truth)} of {len(batch)} are right, from {len(bytes(batch[0]))} bytes each")
print(f"{sum(diagnoses == pipeline.predict(patients))} of {len(batch)} are the pipeline's own answer")
