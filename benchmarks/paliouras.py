"""The experiments of Paliouras, Karkaletsis and Spyropoulos, and their future work.

    python benchmarks/paliouras.py DATA [EXPERIMENT...] [--plots docs/images]

DATA holds `classic`, and Senseval-3 in `native`. NLTK must find SemCor and WordNet.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import compress
from pathlib import Path
from statistics import fmean

import numpy as np
from experiments import Experiments, panels
from paliouras_samples import SEED, Cases, Fold, Scores, SemCor, choose
from suites import accuracy, load_suite
from tables import print_table

import rulewsd
from rulewsd import c45
from rulewsd.c45.rules import members
from rulewsd.corpus import Record, read
from rulewsd.corpus.sense_map import CLASS_GROUPS, CLASSES, load_sense_map
from rulewsd.interpreter.engine import Engine
from rulewsd.learning.dataset import tasks_of
from rulewsd.papers.paliouras import TreeCompiler, WordCases, words_of
from rulewsd.papers.paliouras_tree import RANK, PaperTree, confidences
from rulewsd.rules import FirstSenses, Header, RuleFile, Target, parse, size_of, write

MEASURES = ("recall", "precision", "accuracy", "per occurrence")
MIN_CASES = (2, 4, 8, 16, 32, 64, 128)  # that two branches of a test must get
SIZES = (1_000, 2_000, 4_000, 8_000, 16_000, 32_000)  # occurrences to learn from
VOCABULARIES = (10, 30, 100, 300, 1_000)  # words
SAMPLE = 4_000  # occurrences, to test on or to draw from a vocabulary
# By the letter in their files' names. The general file is learned from the other genres.
GENRES = {
    "e": "skills and hobbies",
    "h": "government",
    "j": "learned",
    "k": "general fiction",
    "l": "mystery",
}
DOMAIN_FILES, TEST_FILES, GENERAL_FILES = 7, 4, 28


def first_sense(word: WordCases, at: int) -> int:
    return 0


def percent_right(sample: Sequence[Record], *layers: RuleFile) -> float:
    return 100 * fmean(one.sense in one.record.senses for one in Engine(layers).tag_records(sample))


class Paliouras(Experiments):
    NAMES = ("samples", "scores", "inventories", "sizes", "rules", "amounts", "genres", "classic", "maps")

    @cached_property
    def semcor(self) -> SemCor:
        return SemCor()

    @cached_property
    def records(self) -> dict[str, list[Record]]:
        general = self.semcor.general()
        return {"general": general, "financial": self.semcor.financial(len(general))}

    @cached_property
    def elsewhere(self) -> list[Record]:
        """The files that neither sample touches. They rank the senses, as a dictionary would."""
        sampled = {one.document for records in self.records.values() for one in records}
        return self.semcor.of_files([name for name in self.semcor.files if name not in sampled])

    @cached_property
    def cases(self) -> dict[str, Cases]:
        return {
            name: Cases(self.semcor.words(records, self.elsewhere)) for name, records in self.records.items()
        }

    @cached_property
    def folds(self) -> dict[str, dict[str, list[Fold]]]:
        """By the unit that they are cut by, and by sample."""
        return {
            unit: {name: list(cases.trees(cases.folds(unit))) for name, cases in self.cases.items()}
            for unit in ("case", "occurrence", "file")
        }

    def samples(self) -> None:
        rows = []
        for name, cases in self.cases.items():
            size, count = len(cases.records), len(cases.truth)
            ratios = f"{count / size:.2f}", f"{size / cases.vocabulary:.2f}"
            rows.append((name, size, cases.vocabulary, count, *ratios, 100 * float(cases.truth.mean())))
        header = ("sample", "occurrences", "words", "cases", "polysemy", "repetition", "true cases, %")
        print_table("The two samples", header, rows)

    def lesk(self, word: WordCases, at: int) -> int:
        from nltk.corpus import wordnet
        from nltk.wsd import lesk

        target = word.task.target
        offsets = {
            one.key: one.offset for one in self.semcor.entries[Target(target.word.lower(), target.pos)]
        }
        letter = {"NOUN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}[str(target.pos)]
        synsets = [wordnet.synset_from_pos_and_offset(letter, offsets[key]) for key in word.senses]
        return synsets.index(lesk(word.task.records[at].text.lower().split(), target.word, synsets=synsets))

    def wordnet_first(self, word: WordCases, at: int) -> int:
        return word.senses.index(self.semcor.keys(word.task.records[at])[0])

    def scores(self) -> None:
        for name, cases in self.cases.items():
            rows: list[Sequence[object]] = [
                ("always false", *cases.scores(np.zeros(len(cases.truth)))[:3], "-", "-", "-"),
                ("first sense", *cases.scores(cases.answering(first_sense)), "-", "-"),
                ("WordNet's first sense", *cases.scores(cases.answering(self.wordnet_first)), "-", "-"),
                ("Lesk", *cases.scores(cases.answering(self.lesk)), "-", "-"),
            ]
            for unit, by_sample in self.folds.items():
                held_out, nodes = cases.held_out(by_sample[name]), fmean(f.tree.size for f in by_sample[name])
                found = (*cases.scores(held_out), cases.fallbacks(held_out), round(nodes))
                rows.append((f"tree, folds by {unit}", *found))
            print_table(f"The {name} sample", ("method", *MEASURES, "no true sense", "nodes"), rows)
            roots = [fold.tree.nodes[0].test for fold in cases.trees(cases.folds("occurrence"), first=())]
            ranked = sum(isinstance(test, c45.Nominal) and test.column == RANK for test in roots)
            print(f"\nLeft to itself, C4.5 asks for the rank first in {ranked} of {len(roots)} folds.")

    def inventories(self) -> None:
        rows = []
        for source in (CLASS_GROUPS, CLASSES):
            for name, records in self.records.items():
                cases = Cases(self.semcor.words(records, self.elsewhere, load_sense_map(source)))
                tree = cases.scores(cases.held_out(list(cases.trees(cases.folds("occurrence")))))
                first = cases.scores(cases.answering(first_sense)).per_occurrence
                rows.append((f"{name}, `{source}`", f"{len(cases.truth) / len(records):.2f}", *tree, first))
        print_table(
            "Under a sense map, folds by occurrence", ("sample", "polysemy", *MEASURES, "first sense"), rows
        )

    def sizes(self) -> None:
        """Pruning leaves only the test of the rank, so the sizes between come from stopping early."""
        figure, axes = panels(*(f"The {name} sample" for name in self.cases))
        rows = []
        for (name, cases), panel in zip(self.cases.items(), axes, strict=True):
            whole = self.folds["occurrence"][name]
            cuts = {f"m = {least}": [fold.stopped(least) for fold in whole] for least in MIN_CASES}
            cuts["pruned"] = [fold.pruned() for fold in whole]
            points: list[tuple[int, Scores]] = []
            for cut, folds in cuts.items():
                points.append((round(fmean(f.tree.size for f in folds)), cases.scores(cases.held_out(folds))))
                rows.append((f"{name}, {cut}", points[-1][0], *points[-1][1]))
            nodes, scores = zip(*sorted(points), strict=True)
            for measure, curve, marker in zip(MEASURES, zip(*scores, strict=True), "os^D", strict=True):
                panel.plot(nodes, curve, marker=marker, markersize=4, label=measure)
            panel.set_xlabel("nodes")
            panel.locator_params(axis="x", nbins=5)
        axes[0].set_ylabel("percent")
        self.save(figure, "paliouras-sizes")
        print_table("By the size of the tree", ("sample", "nodes", *MEASURES), rows)

    def rules(self) -> None:
        """Each tree is compared with its rules on its own sample and on another."""
        classic = load_suite(self.data, "classic")
        train, test = classic.train, classic.test
        general, financial = self.records.values()
        trees, files = [], []
        for name, own, other in (
            ("general", general, financial),
            ("financial", financial, general),
            ("`classic`", train, test),
        ):
            both = own + other
            words = (
                words_of(tasks_of(both, Header().analyser()), Header())
                if own is train
                else self.semcor.words(both, self.elsewhere)
            )
            ids = set(map(id, own))
            fitted = {
                word.task.target: [*compress(word.instances, (id(one) in ids for one in word.task.records))]
                for word in words
            }
            tree = PaperTree.of([one for instances in fitted.values() for one in instances])
            trees.append((name, tree.tree.size, len(tree.tree.nodes), *_as_true_or_false(tree, Cases(words))))
            files.append((name, *_as_rule_file(tree, words, [target for target in fitted if fitted[target]])))
        counts = ("rules", "conditions", "words", "nodes a rule", "changed")
        print_table("The unpruned tree as true/false rules", ("sample", "nodes", "not empty", *counts), trees)
        print_table("The unpruned tree as a rule file", ("sample", "blocks", *counts), files)

    def amounts(self) -> None:
        """Ambiguous words only, with ranks from the training examples, and tested on other files."""
        random, names = np.random.default_rng(SEED), list(self.semcor.files)
        test_files = set(names[::5])
        ambiguous = [one for one in self.semcor.of_files(names) if len(self.semcor.keys(one)) > 1]
        shuffled = [ambiguous[at] for at in random.permutation(len(ambiguous))]
        common = [word for word, _ in Counter(one.word for one in ambiguous).most_common()]

        def measured(size: int, vocabulary: int) -> tuple[str, float, float, float]:
            allowed = set(common[:vocabulary])
            train, test = (
                [one for one in shuffled if one.word in allowed and (one.document in test_files) == tested][
                    :most
                ]
                for tested, most in ((False, size), (True, SAMPLE))
            )
            cases = Cases(self.semcor.words(train + test, train))
            held = np.array([one.document in test_files for one in cases.records])[cases.owner]
            (fold,) = cases.trees(held - 1)
            found = cases.held_out([fold]), cases.held_out([fold.pruned()]), cases.answering(first_sense)
            whole, pruned, first = (cases.scores(one, held).per_occurrence for one in found)
            return f"{len(train) / len({one.word for one in train}):.1f}", whole, pruned, first

        curves = {
            "occurrences": {size: measured(size, len(common)) for size in SIZES},
            "words": {vocabulary: measured(SAMPLE, vocabulary) for vocabulary in VOCABULARIES},
        }
        methods = ("tree", "pruned tree", "first sense")
        figure, axes = panels(
            "More examples of all words", f"{SAMPLE:,} examples of the commonest words", sharey=False
        )
        for (unit, curve), panel in zip(curves.items(), axes, strict=True):
            print_table(
                f"Accuracy by {unit}", (unit, "repetition", *methods), ((x, *y) for x, y in curve.items())
            )
            for at, (method, style) in enumerate(zip(methods, ("o-", "s-", "k--"), strict=True), 1):
                panel.plot(list(curve), [y[at] for y in curve.values()], style, markersize=4, label=method)
            panel.set(xscale="log", xlabel=unit)
            panel.set_xticks(list(curve), [f"{x:,}" for x in curve])
            panel.minorticks_off()
        axes[0].set_ylabel("accuracy per occurrence, %")
        self.save(figure, "paliouras-amounts")

    def genres(self) -> None:
        """Through `learn` and layered files. A word that they lack gets the sense with the first key."""
        random, semcor = np.random.default_rng(SEED), self.semcor
        names = random.permutation(list(semcor.files)).tolist()
        general = semcor.of_files([name for name in names if name[3] not in GENRES][:GENERAL_FILES])
        first = RuleFile(
            first_senses=FirstSenses.of({t: min(e.key for e in own) for t, own in semcor.entries.items()})
        )
        for style in ("paper", "word"):
            broad, rows = rulewsd.learn(general, None, style=style, jobs=1).rules, []
            for letter, genre in GENRES.items():
                own = [name for name in names if name[3] == letter]
                test = semcor.of_files(own[:TEST_FILES])
                narrow = rulewsd.learn(
                    semcor.of_files(own[TEST_FILES:][:DOMAIN_FILES]), None, style=style, jobs=1
                ).rules
                layers = ((), (broad,), (narrow,), (broad, narrow), (narrow, broad))
                rows.append((genre, *(percent_right(test, *some, first) for some in layers)))
            rows.append(("mean", *map(fmean, list(zip(*rows, strict=True))[1:])))
            header = ("genre", "no rules", "general", "domain", "general over domain", "domain over general")
            print_table(f"Accuracy by genre, `--style {style}`", header, rows)

    def classic(self) -> None:
        suite = load_suite(self.data, "classic")
        rules = rulewsd.learn(suite.train, None, style="paper", jobs=1).rules
        counts = Counter((one.word, one.senses[0]) for one in suite.train).most_common()
        commonest = dict(label for label, _ in reversed(counts))
        floor = accuracy(suite.test, (commonest[one.word] for one in suite.test))
        size = map(sum, zip(*(size_of(block, {})[:3] for block in rules.blocks.values()), strict=True))
        header = ("method", "accuracy", "most frequent sense", "rules", "conditions", "words")
        print_table("On `classic`", header, [("`--style paper`", suite.score(rules), floor, *size)])

    def maps(self) -> None:
        """The default learner, cross-validated."""
        senseval = read(self.data / "native" / "EnglishLS.test.xml").records
        nouns = [one for one in self.semcor.of_files(list(self.semcor.files)) if one.pos == "NOUN"]
        common = Counter(one.word for one in nouns if len(self.semcor.keys(one)) > 1).most_common(20)
        nouns = [one for one in nouns if one.word in dict(common)]
        rows = []
        for name, records, sense_map in (
            ("Senseval-3", senseval, None),
            ("Senseval-3", senseval, self.data / "native" / "EnglishLS.sensemap"),
            *(("SemCor's 20 commonest ambiguous nouns", nouns, one) for one in (None, CLASSES, CLASS_GROUPS)),
        ):
            scores = rulewsd.eval(records, folds=3, sense_map=sense_map, jobs=1, notify=lambda _: None).scores
            shown = f"`{Path(sense_map).name}`" if sense_map else "none"
            rows.append((name, shown, 100 * scores.accuracy.rate, 100 * scores.baseline.rate))
        print_table("Sense maps, in three folds", ("data", "map", "accuracy", "most frequent sense"), rows)


def _as_true_or_false(tree: PaperTree, cases: Cases) -> tuple[object, ...]:
    rules, table = c45.exact_rules(tree.tree, max_set=None), tree.encoding.table(cases.instances)
    changed = int((c45.decide(rules, table) != c45.predict(tree.tree, table)).sum())
    conditions = [condition for rule in rules for condition in rule.conditions]
    words = sum(len(members(condition)) for condition in conditions)
    return len(rules), len(conditions), words, tree.tree.size / len(rules), f"{changed} of {table.size:,}"


def _as_rule_file(
    tree: PaperTree, words: Sequence[WordCases], counted: Sequence[Target]
) -> tuple[object, ...]:
    """Words that the tree never met get a block to be compared by, and are not counted."""
    compiler = TreeCompiler(tree)
    file = parse(write(RuleFile(blocks={word.task.target: word.compiled(compiler) for word in words})))
    expected = []
    for word in words:
        shares = c45.probabilities(tree.tree, tree.encoding.table(word.instances))
        expected += (word.senses[rank] for rank in choose(confidences(shares), word.instances))
    decisions = rulewsd.Tagger(file).tag_records(record for word in words for record in word.task.records)
    changed = sum(one.sense != sense for one, sense in zip(decisions, expected, strict=True))
    rules, conditions, values, _ = map(sum, zip(*(size_of(file.blocks[t], {}) for t in counted), strict=True))
    return len(counted), rules, conditions, values, tree.tree.size / rules, f"{changed} of {len(expected):,}"


if __name__ == "__main__":
    Paliouras.main(__doc__)
