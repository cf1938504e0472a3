def sync(*clones):
    return [clone.json("sync") for clone in clones][-1]
