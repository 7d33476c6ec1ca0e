"""Train a DonkeyCar-style CNN on a tub as a left / forward / right classifier.

Live records are split in recorded order: the first 70% train (their last 15% only
validate) and the last 30% test. `--model resnet18` fits a logistic regression on
frozen ImageNet features instead. Prints one JSON line.
"""

import argparse
import copy
import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn

WIDTH, HEIGHT, CLASSES, DEAD_BAND = 160, 120, 3, 0.25
BATCH, MAX_EPOCHS, PATIENCE = 128, 25, 5

Part = tuple[Tensor, Tensor]  # uint8 images (N, H, W, 3) and labels
Fit = tuple[Callable[[Tensor], Tensor], dict[str, Any]]  # images -> classes, and notes


def read_tub(tub: Path) -> Part:
    """Load a v2 or legacy tub, leaving out deleted records."""
    if (tub / "manifest.json").exists():
        catalogs = json.loads((tub / "manifest.json").read_text().splitlines()[4])
        deleted = set(catalogs["deleted_indexes"])
        lines = (line for p in catalogs["paths"] for line in (tub / p).read_text().splitlines())
        records = [json.loads(line) for line in lines if line.strip()]
        records = [record for record in records if record["_index"] not in deleted]
        folder = tub / "images"
    else:
        paths = sorted(tub.glob("record_*.json"), key=lambda p: int(p.stem.split("_")[1]))
        records = [json.loads(path.read_text()) for path in paths]
        folder = tub
    images: np.ndarray = np.empty((len(records), HEIGHT, WIDTH, 3), np.uint8)
    for index, record in enumerate(records):
        with Image.open(folder / record["cam/image_array"]) as image:
            images[index] = image.convert("RGB").resize((WIDTH, HEIGHT))
    angles = torch.tensor([record["user/angle"] for record in records])
    return torch.from_numpy(images), (angles >= -DEAD_BAND).long() + (angles > DEAD_BAND)


def scaled(images: Tensor) -> Tensor:
    """Return 0..1 floats, still channels-last in memory, which is fastest on a CPU."""
    return images.permute(0, 3, 1, 2).float().div_(255)


@torch.no_grad()
def in_batches(model: Callable[[Tensor], Tensor], images: Tensor) -> Tensor:
    return torch.cat([model(scaled(batch)) for batch in images.split(BATCH)])


def balanced_accuracy(predicted: Tensor, labels: Tensor) -> float:
    recalls = [(predicted[labels == c] == c).float().mean() for c in labels.unique()]
    return float(torch.stack(recalls).mean())


class Dropout(nn.Module):
    """Dropout at 0.2 from one uniform draw; on a CPU, faster than nn.Dropout."""

    def forward(self, x: Tensor) -> Tensor:
        return x * torch.rand_like(x).ge_(0.2).div_(0.8) if self.training else x


def make_cnn() -> nn.Module:
    layers: list[nn.Module] = []
    channels = 3
    for width, kernel, stride in zip(
        (24, 32, 64, 64, 64), (5, 5, 5, 3, 3), (2, 2, 2, 1, 1), strict=False
    ):
        layers += [nn.Conv2d(channels, width, kernel, stride), nn.ReLU(True), Dropout()]
        channels = width
    layers += [nn.Flatten(), nn.Linear(64 * 8 * 13, 100), nn.ReLU(True), Dropout()]
    layers += [nn.Linear(100, 50), nn.ReLU(True), Dropout(), nn.Linear(50, CLASSES)]
    for layer in layers:
        if isinstance(layer, nn.Conv2d | nn.Linear) and layer.bias is not None:
            nn.init.xavier_uniform_(layer.weight)  # as Keras, which DonkeyCar uses
            nn.init.zeros_(layer.bias)
    return nn.Sequential(*layers).to(memory_format=torch.channels_last)  # type: ignore


def fit_cnn(train: Part, valid: Part, seconds: float) -> Fit:
    """Train with early stopping and keep the epoch with the lowest validation loss."""
    start = time.perf_counter()
    images, labels = train
    model = make_cnn()
    optimiser = torch.optim.Adam(model.parameters(), 1e-3)
    loss = nn.CrossEntropyLoss(1 / labels.bincount(minlength=CLASSES).clamp(min=1))
    best_loss, best_epoch, best_state = float("inf"), 0, copy.deepcopy(model.state_dict())
    best_at, stopped = 0.0, "epochs"
    for epoch in range(1, MAX_EPOCHS + 1):
        model.train()
        for batch in torch.randperm(len(labels)).split(BATCH):
            optimiser.zero_grad()
            loss(model(scaled(images[batch])), labels[batch]).backward()
            optimiser.step()
        model.eval()
        valid_loss = float(loss(in_batches(model, valid[0]), valid[1]))
        elapsed = time.perf_counter() - start
        if valid_loss < best_loss:
            best_loss, best_epoch, best_at = valid_loss, epoch, elapsed
            best_state = copy.deepcopy(model.state_dict())
        if epoch - best_epoch >= PATIENCE:
            stopped = "patience"
            break
        if elapsed + elapsed / epoch > seconds:
            stopped = "time"
            break
    model.load_state_dict(best_state)
    notes = {
        "epochs": epoch,
        "best_epoch": best_epoch,
        "best_epoch_at_s": round(best_at, 1),
        "stopped_by": stopped,
        "parameters": sum(p.numel() for p in model.parameters()),
    }
    return lambda images: in_batches(model, images).argmax(1), notes


def load_resnet() -> Callable[[Tensor], Tensor]:
    """Return pooled ResNet-18 features of 0..1 images, at their recorded size.

    The timm weights are applied directly, because timm itself needs torchvision.
    """
    from huggingface_hub import hf_hub_download
    from safetensors.torch import load_file

    weights = load_file(hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors"))
    mean = torch.tensor([0.485, 0.456, 0.406])[:, None, None]
    std = torch.tensor([0.229, 0.224, 0.225])[:, None, None]

    def unit(x: Tensor, conv: str, norm: str, stride: int) -> Tensor:
        kernel = weights[f"{conv}.weight"]
        x = nn.functional.conv2d(x, kernel, stride=stride, padding=kernel.shape[-1] // 2)
        mu, var, gain, bias = (
            weights[f"{norm}.{name}"] for name in ("running_mean", "running_var", "weight", "bias")
        )
        return nn.functional.batch_norm(x, mu, var, gain, bias)

    def features(x: Tensor) -> Tensor:
        x = nn.functional.max_pool2d(unit((x - mean) / std, "conv1", "bn1", 2).relu_(), 3, 2, 1)
        for block in (f"layer{stage}.{index}" for stage in (1, 2, 3, 4) for index in (0, 1)):
            shrinks = f"{block}.downsample.0.weight" in weights
            y = unit(x, f"{block}.conv1", f"{block}.bn1", 2 if shrinks else 1).relu_()
            y = unit(y, f"{block}.conv2", f"{block}.bn2", 1)
            if shrinks:
                x = unit(x, f"{block}.downsample.0", f"{block}.downsample.1", 2)
            x = (x + y).relu_()
        return x.mean((2, 3))

    return features


def fit_probe(train: Part, valid: Part, backbone: Callable[[Tensor], Tensor]) -> Fit:
    """Fit a class-weighted logistic regression, choosing C on the validation part."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    features, held = (in_batches(backbone, part[0]).numpy() for part in (train, valid))
    probes, scores = {}, {}
    for c in (0.001, 0.01, 0.1, 1.0):
        regression = LogisticRegression(C=c, class_weight="balanced", max_iter=500)
        probes[c] = make_pipeline(StandardScaler(), regression).fit(features, train[1].numpy())
        scores[c] = balanced_accuracy(torch.from_numpy(probes[c].predict(held)), valid[1])
    best = max(scores, key=lambda c: scores[c])

    def predict(images: Tensor) -> Tensor:
        return torch.from_numpy(probes[best].predict(in_batches(backbone, images).numpy()))

    return predict, {"C": best}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tub", type=Path)
    parser.add_argument("--model", choices=("cnn", "resnet18"), default="cnn")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--seconds", type=float, default=240, help="limit on CNN training")
    args = parser.parse_args()
    torch.manual_seed(args.seed)
    backbone = load_resnet() if args.model == "resnet18" else None

    start = time.perf_counter()
    images, labels = read_tub(args.tub)
    load_s = time.perf_counter() - start
    test_from = int(0.7 * len(labels))
    valid_from = int(0.85 * test_from)
    spans = slice(valid_from), slice(valid_from, test_from), slice(test_from, None)
    train, valid, test = ((images[span], labels[span]) for span in spans)

    start, cpu = time.perf_counter(), time.process_time()
    if backbone:
        predict, notes = fit_probe(train, valid, backbone)
    else:
        predict, notes = fit_cnn(train, valid, args.seconds)
    train_s, cpu_s = time.perf_counter() - start, time.process_time() - cpu
    result = {
        "tub": args.tub.name,
        "model": args.model,
        "seed": args.seed,
        "balanced_accuracy": round(balanced_accuracy(predict(test[0]), test[1]), 3),
        "train_s": round(train_s, 1),
        "load_s": round(load_s, 1),
        "cores_busy": round(cpu_s / train_s, 2),
        "left_forward_right": {
            name: part[1].bincount(minlength=CLASSES).tolist()
            for name, part in (("train", train), ("valid", valid), ("test", test))
        },
    }
    print(json.dumps(result | notes))


if __name__ == "__main__":
    main()
