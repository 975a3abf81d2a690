#!/usr/bin/env bash
# Draws the manual's pictures with the product itself.
set -euo pipefail

# picture WIDTH SCENE TICKS [FLAG...]
picture() {
  build/bin/hordewire simulate "scenes/$2.toml" --ticks "$3" --svg build/picture.svg "${@:4}" >/dev/null
  rsvg-convert --width "$1" build/picture.svg --output "docs/images/${2##*/}.png"
}

mkdir -p docs/images
picture 900 depot 240
picture 900 crypt 170
picture 900 keep 575
picture 700 battle 900 --view 0,0,38
picture 700 siege 2100 --view 4,2,34
picture 700 rules/march 330 --trail-ticks 60 --view 10,0,36
picture 700 rules/mud 330 --trail-ticks 60
picture 600 behaviors/surround 450 --trail-ticks 330
picture 600 behaviors/trail 300 --trail-ticks 300
picture 600 behaviors/party 600 --trail-ticks 300 --view 0,0,13
picture 600 behaviors/river 400 --trail-ticks 400 --view -7,0,18
picture 600 behaviors/corner 600 --trail-ticks 45 --view -8,0,26
picture 600 behaviors/doors 420 --trail-ticks 45 --view 9,0,26
picture 600 behaviors/counterflow 720 --trail-ticks 30 --view 0,0,26
picture 600 behaviors/room 1200 --trail-ticks 90 --view 5,0,21
picture 600 behaviors/out_of_sight 45 --trail-ticks 45
picture 600 behaviors/prediction 240 --trail-ticks 240
picture 600 behaviors/line_of_sight 240 --trail-ticks 240
picture 600 behaviors/idle 330 --trail-ticks 330
picture 600 behaviors/avoid_bounds 270 --trail-ticks 270
picture 600 behaviors/cohesion 240 --trail-ticks 240 --view 0,0,26
picture 600 behaviors/orbit 330 --trail-ticks 330
picture 600 behaviors/strike 187
