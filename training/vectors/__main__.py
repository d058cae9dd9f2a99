"""Make models/vectors.npz: python -m training.vectors. models/vectors.md says what it needs."""

import argparse
from pathlib import Path

from threadpoolctl import threadpool_limits

from training.vectors.course import Course, reduced
from training.vectors.lessons import chosen_words, taught_texts
from training.vectors.student import Student
from training.vectors.teacher import teacher_vectors
from training.vectors.texts import read_texts

PASSES = 6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, default=Path(__file__).parents[2] / "models/vectors.npz")
    output = parser.parse_args().output

    texts = read_texts()
    counts = texts.word_counts()
    words, taught = chosen_words(counts), taught_texts(texts)
    print(f"Asking the teacher about {len(words):,} words and {len(taught):,} texts", flush=True)
    word_vectors, targets = reduced(teacher_vectors(words), teacher_vectors(taught))

    course = Course(texts, taught)
    student = Student(words, counts, course.texts)
    student.start_from(word_vectors)
    for number in range(1, PASSES + 1):
        print(f"Pass {number} of {PASSES}", flush=True)
        course.run_pass(student, targets)
    student.write(output)


if __name__ == "__main__":
    with threadpool_limits(1):  # so that sums have one order
        main()
