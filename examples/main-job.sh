#!/bin/sh
# The three jobs on the example. Run it from a folder in which out/ may be written.
set -eu
examples=$(dirname "$0")
mkdir -p out
set -x
rysann annotate "$examples/form.xml" --tools "$examples/tools" -o out/coded.xml
rysann train "$examples/train.csv" --tools "$examples/tools" -o out/example.model
rysann annotate "$examples/test.csv" --tools "$examples/tools" --model out/example.model -o out/test.html
rysann compare --train "$examples/train.csv" --test "$examples/test.csv" --tools "$examples/tools" --size 50
