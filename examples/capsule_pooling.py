"""A stock GIN on MUTAG, with `CapsulePooling` where `global_add_pool` would be: python examples/capsule_pooling.py"""

import torch
from torch_geometric.data import Batch, Data
from torch_geometric.loader import DataLoader
from torch_geometric.nn import GIN, Sequential
from torch_geometric.utils import to_undirected

import capsmodel
from capsmodel.nn import CapsulePooling

torch.manual_seed(0)
mutag, graphs = capsmodel.load_dataset("MUTAG"), []
elements = sorted({label for graph in mutag.graphs for label in graph.labels})
for index in torch.randperm(len(mutag)).tolist():
    graph = mutag.graphs[index]
    x = torch.eye(len(elements))[[elements.index(label) for label in graph.labels]]
    graphs.append(Data(x, to_undirected(torch.tensor(graph.edges.T).long()), y=int(mutag.targets[index])))

gin, pool = GIN(len(elements), 32, num_layers=3, norm="batch_norm"), CapsulePooling(32, capsules=16, width=8)
layers = [(gin, "x, edge_index -> x"), (pool, "x, batch -> x"), torch.nn.Flatten(), torch.nn.Linear(16 * 8, 2)]
model = Sequential("x, edge_index, batch", layers)
optimiser = torch.optim.Adam(model.parameters(), lr=0.003)
for _ in range(40):
    for batch in DataLoader(graphs[:150], batch_size=32, shuffle=True):
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(model(batch.x, batch.edge_index, batch.batch), batch.y).backward()
        optimiser.step()

test = Batch.from_data_list(graphs[150:])
right = model.eval()(test.x, test.edge_index, test.batch).argmax(dim=1) == test.y
print(f"Test accuracy: {right.float().mean():.3f}")
capsules, attention, couplings = pool(gin(test.x, test.edge_index), test.batch, return_routing=True)
print(f"Capsules {list(capsules.shape)}, attention {list(attention.shape)}, couplings {list(couplings.shape)}")
