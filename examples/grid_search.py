"""Choose a method and its settings for SMILES by cross-validation, then keep the best model.

python examples/grid_search.py
"""

from sklearn.model_selection import GridSearchCV, train_test_split

import capsmodel

assay = capsmodel.load_dataset("ChEMBL")  # or two columns of your own table
smiles = [graph.smiles for graph in assay.graphs]
classes = [assay.class_names[target] for target in assay.targets]
train, test, train_classes, test_classes = train_test_split(
    smiles, classes, train_size=300, stratify=classes, random_state=0
)

grid = [
    {"method": ["fingerprint"], "trees": [100]},
    {"method": ["capsgnn"], "epochs": [8], "layers": [2, 4]},
]
search = GridSearchCV(capsmodel.GraphClassifier(), grid, cv=3, scoring="roc_auc")
search.fit(train, train_classes)

for settings, score in zip(search.cv_results_["params"], search.cv_results_["mean_test_score"], strict=True):
    print(f"{score:.3f}  {settings}")
print(f"Test ROC AUC of the best: {search.score(test, test_classes):.3f}")

search.best_estimator_.save("best.capslens")
print("Aspirin is", capsmodel.load_model("best.capslens").predict("CC(=O)Oc1ccccc1C(=O)O")[0])
