"""Every kind of estimator that is imported, on scikit-learn's four small data sets."""

import warnings

import numpy as np
from sklearn import cluster, covariance, datasets, linear_model, svm
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, PolynomialFeatures, StandardScaler

DATA = ["breast_cancer", "wine", "digits", "diabetes"]


def scaled(*steps):
    return make_pipeline(StandardScaler(), *steps)


def classifiers():
    return {
        "logistic": linear_model.LogisticRegression(),
        "scaled logistic": scaled(linear_model.LogisticRegression()),
        "ridge classifier": linear_model.RidgeClassifier(),
        "sgd": scaled(linear_model.SGDClassifier(loss="log_loss")),
        "linear svc": scaled(svm.LinearSVC()),
        "svc, linear": scaled(svm.SVC(kernel="linear")),
        "svc, degree 2": svm.SVC(kernel="poly", degree=2),
        "scaled svc, degree 2": scaled(svm.SVC(kernel="poly", degree=2, coef0=1)),
        "lda": LinearDiscriminantAnalysis(),
        "qda": QuadraticDiscriminantAnalysis(),
        "qda, any rank": QuadraticDiscriminantAnalysis(tol=1e-12),
        "scaled qda": scaled(QuadraticDiscriminantAnalysis(reg_param=0.01)),
        "pca, qda": scaled(PCA(8), QuadraticDiscriminantAnalysis()),
        "naive bayes": GaussianNB(),
        "scaled naive bayes": scaled(GaussianNB()),
        "polynomial logistic": make_pipeline(MinMaxScaler(), PolynomialFeatures(), linear_model.LogisticRegression()),
        "centroids": NearestCentroid(),
        "weighted centroids": NearestCentroid(priors="empirical"),
    }


def regressors():
    return {
        "least squares": linear_model.LinearRegression(),
        "ridge": linear_model.Ridge(),
        "lasso": linear_model.Lasso(),
        "elastic net": scaled(linear_model.ElasticNet()),
        "linear svr": scaled(svm.LinearSVR()),
        "svr, degree 2": svm.SVR(kernel="poly", degree=2),
        "polynomial least squares": make_pipeline(PolynomialFeatures(), linear_model.LinearRegression()),
        "polynomial ridge": make_pipeline(PolynomialFeatures(), StandardScaler(), linear_model.Ridge()),
    }


def unsupervised():
    return {
        "k-means": cluster.KMeans(),
        "envelope": covariance.EllipticEnvelope(),
        "mahalanobis": covariance.EmpiricalCovariance(),
    }


def cases(data, seed=0, chosen=None):
    """Each that fits: its name, itself, the training rows, and the held-out rows and targets."""
    X, y = getattr(datasets, f"load_{data}")(return_X_y=True)
    train, test, labels, targets = train_test_split(X, y, random_state=seed)
    for name, estimator in ((regressors() if data == "diabetes" else classifiers()) | unsupervised()).items():
        if chosen is not None and name not in chosen:
            continue
        np.random.seed(seed)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            try:
                estimator.fit(train, labels)
            except np.linalg.LinAlgError:
                continue
        yield name, estimator, train, test, targets
