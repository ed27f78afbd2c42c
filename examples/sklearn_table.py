"""C4.5 as a scikit-learn estimator: cross-validate it on a table, and read its rules."""

from sklearn.datasets import load_iris
from sklearn.model_selection import cross_val_score

from rulewsd.integrations.estimator import C45Classifier, C45RuleClassifier

iris = load_iris()
species = iris.target_names[iris.target]
for model in (C45Classifier(), C45RuleClassifier(max_rules=3)):
    print(f"{model}: accuracy {cross_val_score(model, iris.data, species).mean():.2f}")
    print(model.fit(iris.data, species).export_text(), end="\n\n")

# Strings, numbers and missing values need no encoding.
parcels = [["air", 2], ["air", 30], ["air", None], ["road", 3], ["road", 5], ["road", 40], ["road", 55]]
outcomes = ["on time"] * 5 + ["late"] * 2
print(C45RuleClassifier().fit(parcels * 2, outcomes * 2).export_text())
