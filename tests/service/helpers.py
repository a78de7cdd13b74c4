import threading
from contextlib import contextmanager
from itertools import count

KEY = "a-key-for-the-tests-only"
FOOD = {"a2", "a8", "a14", "a20", "a26", "a32", "a38"}
SAMPLE_VIEWS = 755


def ok(response):
    assert response.status_code == 200, response.text
    return response.json()


def listed(client, path="/recommendations", **parameters):
    return [item["article_id"] for item in ok(client.get(path, params=parameters))["items"]]


def view(user, article, **more):
    return {"user_id": user, "article_id": article, **more}


@contextmanager
def repeating(*actions, pause=0.02):
    """Calls each action(n) over and over, in a thread of its own. An error in one fails the test."""
    stop, numbers, errors = threading.Event(), count(), []

    def repeat(action):
        try:
            while not stop.wait(pause):
                action(next(numbers))
        except BaseException as error:
            errors.append(error)

    threads = [threading.Thread(target=repeat, args=(action,)) for action in actions]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join()
    if errors:
        raise errors[0]
