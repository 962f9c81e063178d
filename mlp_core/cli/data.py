"""mlp-lab data"""

from argparse import Namespace

from tqdm import tqdm

from mlp_core.data.cifar import find_files
from mlp_core.data.download import download_cifar


def run(args: Namespace) -> int:
    if args.action == "download" and args.dataset == "cifar10":
        with tqdm(total=1.0, bar_format="{l_bar}{bar}| {elapsed}", leave=False) as bar:

            def show(text: str, share: float) -> None:
                bar.n = share
                bar.set_description(text)

            download_cifar(show)
    folder = find_files()
    missing = "20 samples only. For all of it (144 MB): mlp-lab data download cifar10"
    print("mnist    ready: it ships with MLP Lab")
    print(f"cifar10  {f'ready: {folder}' if folder else missing}")
    return 0
