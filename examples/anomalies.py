"""How unusual is an encrypted sample? Its squared Mahalanobis distance from one grower's wines is a quadratic function.

The data is Forina's wine set, as scikit-learn ships it. Run it after `pip install ./tools/python scikit-learn`.
"""

from sklearn.covariance import EmpiricalCovariance
from sklearn.datasets import load_wine

import scotopic

wines, cultivars = load_wine(return_X_y=True)
samples = [0, 1, 60, 140]
usual = EmpiricalCovariance().fit(wines[cultivars == 0][2:])

# The rows set each feature's range, so they should have unusual ones among them.
model = scotopic.Model.from_sklearn(usual, wines[2::2])
with scotopic.Appliance() as appliance:
    scores = model.predict(wines[samples], on=appliance)

print(f"{'cultivar':10}{'encrypted':>10}{'scikit-learn':>14}")
for cultivar, found, expected in zip(cultivars[samples], scores, usual.mahalanobis(wines[samples]), strict=True):
    print(f"{cultivar:<10}{found:10.1f}{expected:14.1f}")
