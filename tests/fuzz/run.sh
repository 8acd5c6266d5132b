#!/usr/bin/env bash
# Fuzzes each parser from a few good files, and keeps its corpus and findings in BUILD: run.sh BUILD SECONDS [PARSER]...
set -euo pipefail
sweeps=$(realpath "$(dirname "$0")/../../sweeps")
cd "$1"
seconds=$2
parsers=${*:3}

mkdir -p corpus/{sweep,textgrid,table,labels,whisper,answers,trials,key,list,script,audio}
cp "$sweeps"/*.yaml corpus/sweep
printf 'a: &x {n: 1}\nb: {<<: [*x]}\0b.c=[1, 2]' > corpus/sweep/merged
printf '%s\n' 'File type = "ooTextFile"' '"TextGrid" 0 2 <exists> 2' '"TextTier" "beats" 0 2 1 0.5 "x"' \
  '"IntervalTier" "words" 0 2 2 ! two' 'intervals [1]: xmin = 0 1 """Grey,"""' '1 1.5e0 "whales"' > corpus/textgrid/first
printf 'Title\r\nword;Start (s);end_s\r\n"grey";0,25;1\r\nwhales;1;1,5\r\n' > corpus/table/first
printf '%s\n' '"Praat chronological TextGrid text file"' '0 2 2' '"IntervalTier" "words" 0 2' '"TextTier" "beats" 0 2' \
  '1 0 1 "F\a""hre"' '2 0.5 "x"' '1 1 2 "grey whales"' > corpus/textgrid/chronological
printf '%s\n' Begin,End,Label,Type,Speaker '0,1,grey(2),words,a' '1,2,<sil>,words,a' 0,0.5,G,phones,a > corpus/table/mfa
printf '0.25\t1\tgrey\n\\\t100\t900\n1,5\t1,5\twhales\n' > corpus/labels/first
echo '{"segments": [{"words": [{"word": " Grey", "start": 0.25, "end": 1}, {"word": "12", "end": NaN}]},
  {"text": "whales swim", "words": []}]}' > corpus/whisper/first
printf '%s\n' listener,listening,stimulus,presentation,word,heard,attended \
  p1,dir,sea,1,{oven,whales},yes,2 p2,undir,sea,1,{oven,whales},0, > corpus/answers/first
printf '%s\n' listener,listening,age,oven,whales p1,undir,31,x, p2,undir,25,,x > corpus/answers/wide
printf '%s\n' trial,audio,start_s,end_s,listeners,heard 1,a.wav,0.2,0.8,15,2 > corpus/trials/counts
printf '%s\n' trial,target,masker,listener,heard 1,a.wav,a.wav,p{1,2},yes > corpus/trials/listeners
printf '%s\n' word,story,occurrences oven,foil,0 whales,1,1 > corpus/key/first
printf '# Foils\nword,note\n"oven",x\nCafé\n' > corpus/list/first
printf '“Bread—warm,” she said… at the café.\n\nThe end' > corpus/script/first
python -c 'import numpy, scipy.io.wavfile as w; w.write("corpus/audio/a.wav", 8000, numpy.arange(800, dtype="i2"))'
for format in aiff au caf flac nist rf64 w64; do
  sndfile-convert corpus/audio/a.{wav,$format}
done
sndfile-convert -vorbis corpus/audio/a.{wav,oga}
lame --quiet corpus/audio/a.{wav,mp3}

# libsndfile leaks a decoder when it fails to open an Ogg file.
echo leak:libvorbis > known_leaks
export LSAN_OPTIONS=suppressions=known_leaks:print_suppressions=0

for parser in ${parsers:-sweep textgrid table labels whisper answers trials key list script audio}; do
  echo "## $parser"
  PARSER=$parser ./fuzzer -max_total_time="$seconds" -timeout=10 -verbosity=0 -print_funcs=0 -print_final_stats=1 \
    -close_fd_mask=3 -detect_leaks=0 "corpus/$parser"
done
