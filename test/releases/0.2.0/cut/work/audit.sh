step() { orcr agent ask --permissions read_only --name "$1" "@sh echo $1 >>~/ran; $2 echo $1" | jq -r .result.text; }
step first
step second 'until [ -e ~/go ]; do sleep 0.05; done;'
step third
