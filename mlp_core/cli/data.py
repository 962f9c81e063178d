"""mlp-lab data"""

from argparse import Namespace

from tqdm import tqdm

from mlp_core.data.cifar import damage, find_files
from mlp_core.data.download import download_cifar


def run(args: Namespace) -> int:
    if args.action == "download" and args.dataset == "cifar10":
        with tqdm(total=1.0, bar_format="{l_bar}{bar}| {elapsed}", leave=False, miniters=0) as bar:

            def show(text: str, share: float) -> None:
                bar.n = share
                bar.set_description(text, refresh=False)
                bar.update(0)  # redraws ten times a second at most

            download_cifar(show)
    folder = find_files()
    missing = "20 samples only. For all of it (144 MB): mlp-lab data download cifar10"
    print("mnist    ready: it ships with MLP Lab")
    print(f"cifar10  {f'ready: {folder}' if folder else missing}")
    if not folder and (found := damage()):
        print(f"         {found}")
    return 0
