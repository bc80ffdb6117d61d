import subprocess
import sys

from corpus_assets.resources.pool import Pool
from tests.processes import wait_until


def touch(path):
    path.touch()
    return path.name


def test_workers_start_before_the_results_are_asked_for(tmp_path):
    paths = [tmp_path / name for name in "abc"]
    with Pool(2) as pool:
        results = pool.map(touch, paths, label="", sizes=[1 << 30, 1, 1 << 31])
        wait_until(lambda: all(path.exists() for path in paths))
        assert list(results) == ["a", "b", "c"]


def test_warming_up_starts_no_thread_of_a_library_that_a_fork_would_break():
    count = "import os, corpus_assets.engine.warm; print(*(open(f'/proc/self/task/{n}/comm').read() for n in os.listdir('/proc/self/task')))"  # noqa: E501
    threads = subprocess.run([sys.executable, "-c", count], capture_output=True, text=True, check=True).stdout
    assert threads and not any(name in threads for name in ("polars", "fastokens", "rayon", "duckdb"))


def test_a_fork_server_of_the_callers_is_used_and_left_running(tmp_path):
    script = tmp_path / "caller.py"
    script.write_text("""if __name__ == "__main__":
        import multiprocessing
        from corpus_assets.resources.pool import Pool
        with multiprocessing.get_context("forkserver").Pool(1) as theirs:
            with Pool(2) as pool:
                print(*pool.map(abs, [-1, -2], label="", sizes=[1 << 30] * 2), end=" ")
            print(theirs.apply(abs, [-3]))
    """)
    assert subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=60).stdout == "1 2 3\n"
