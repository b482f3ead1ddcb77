import unittest

import candlebench as cb
import numpy as np
from candlebench import plugin_pb2 as pb
from candlebench._wire import CHUNK, RollingWindows, join, split


def samples(layout, table, rows, shift=0, scale=1):
    rows = np.array(rows, np.int32)
    shift, scale = (np.broadcast_to(np.float32(values), rows.shape) for values in (shift, scale))
    return cb.Samples(layout, np.float32(table), rows, shift, scale, rows.astype("M8[s]"), rows)


class SamplesTest(unittest.TestCase):
    def setUp(self):
        layout = cb.Layout("close", ("close", "rsi"), window=2, unscaled=1)
        self.samples = samples(layout, [[1, 10], [2, 20], [4, 30]], rows=[2, 1], shift=[3, 1], scale=[2, 5])

    def test_only_prices_are_shifted_and_scaled(self):
        self.assertEqual(self.samples.windows().tolist(), [[[-2, 20], [2, 30]], [[0, 10], [5, 20]]])
        self.assertEqual(self.samples.features().tolist(), [[-2, 20, 2, 30], [0, 10, 5, 20]])
        self.assertEqual(self.samples.raw().tolist(), [[[2, 20], [4, 30]], [[1, 10], [2, 20]]])
        self.assertEqual(self.samples.features().dtype, np.float32)

    def test_no_samples_on_no_table(self):
        self.assertEqual(samples(self.samples.layout, np.empty((0, 2)), []).features().shape, (0, 4))

    def test_batches_keep_the_outcomes(self):
        examples = cb.Examples.of(np.arange(20).reshape(5, 1, 4), [1, -1, 2, 0, 3])
        self.assertEqual([batch.classes.tolist() for batch in examples.batches(2)], [[1, 0], [1, 0], [1]])
        self.assertEqual(examples[examples.returns > 1].features()[:, 0].tolist(), [8, 16])

    def test_rolling_windows_match_plain_lists(self):
        random, layout = np.random.default_rng(1), cb.Layout("close", ("a", "b"), window=3)
        rolling, history = RollingWindows(), {}
        for date in range(200):
            slots = [slot for slot in range(1 + date // 20) if slot not in history or random.random() < 0.7]
            fresh = [random.integers(4) if slot in history else 3 for slot in slots]
            new = [random.integers(100, size=(count, 2)).tolist() for count in fresh]
            for slot, rows in zip(slots, new, strict=True):
                history.setdefault(slot, []).extend(rows)
            table = np.reshape([row for rows in new for row in rows], (-1, 2))
            got = rolling.advance(samples(layout, table, [3 * slot + 2 for slot in slots]), np.array(fresh, np.int32))
            self.assertEqual(got.raw().tolist(), [history[slot][-3:] for slot in slots])
            self.assertEqual(len(got.table), 3 * len(history))


class FramesTest(unittest.TestCase):
    def test_payloads_of_any_size_cross(self):
        payloads = [np.random.default_rng(1).bytes(size) for size in (0, 1, CHUNK, CHUNK + 1, 0, 3 * CHUNK)]
        frames = [frame for payload in payloads for frame in split(pb.Frame(result=pb.Result()), payload)]
        self.assertEqual([len(frame.data) for frame in frames], [0, 1, CHUNK, CHUNK, 1, 0, CHUNK, CHUNK, CHUNK])
        self.assertEqual([bytes(message.payload) for message in join(iter(frames))], payloads)

    def test_frames_that_do_not_add_up_are_refused(self):
        start, again = (pb.Frame(result=pb.Result(), size=2, data=b"a") for _ in range(2))
        for frames in ([start], [start, pb.Frame(data=b"bc")], [start, again], [pb.Frame(size=1, data=b"a")]):
            with self.assertRaisesRegex(ValueError, "do not make up"):
                list(join(iter(frames)))
