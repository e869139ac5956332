# shellcheck shell=bash
# Bash completion for texelscope.

_texelscope_options() {
    local reading='--no-orient --axes --nodata --pixel-size --max-pixels'
    local rules='--rule --rescale --fractions --shapes --region-columns --ignore-folders'
    local device='--device --threads --texture-limit'
    local batch="--list --include --exclude --shard --frames --difference --output $reading $device --timings --trace"
    local table='--format --resume'
    local chain='--filter --stage'
    local regions="--regions --objects --mask --positions --select $rules"
    local projection='--projection --along'
    local figures="--columns --wide $projection"
    local traces='--background --baseline --interval'
    case $1 in
    sum) echo "$figures --method --samples --seed $chain $table $batch" ;;
    measure) echo "$figures $traces --ddof $regions $chain $table $batch" ;;
    summary) echo "--normalize --save --merge --columns --ddof --format $projection $regions $chain $batch" ;;
    projection) echo "--of --along --ddof --ext --resume ${batch/$device/--threads}" ;;
    filter) echo "$projection --ext --resume $regions $chain $batch" ;;
    fill) echo "--value --outside --ext --resume $regions $batch" ;;
    mask) echo "--regions --objects --positions --size --like --labels --classes --select --ext --resume $rules $batch" ;;
    run) echo "--select --positions $figures $traces --images --ext --stage --ddof $rules $table $batch" ;;
    regions) echo "--like --objects --format --output --to $rules $reading" ;;
    devices | filters | columns) ;;
    check) echo "--only $device" ;;
    bench) echo "--size --type --channels --runs --only --format $device" ;;
    *) echo "--project --sample --screenshot --window --regions --timings --trace $rules $reading $device" ;;
    esac
}

_texelscope() {
    local word=${COMP_WORDS[COMP_CWORD]} command=${COMP_WORDS[1]} choices=''
    case ${COMP_WORDS[COMP_CWORD - 1]} in
    --device) choices='auto cpu gl' ;;
    --method) choices='reduce atomic pyramid mipmap sample' ;;
    --stage) choices='fragment compute' ;;
    --rule) choices='opencv center' ;;
    --shapes) choices='polygon xywh xyxy cxcywh' ;;
    --objects) choices='otsu triangle level' ;;
    --type) choices='u8 u16 f32' ;;
    --to) choices='project labelme coco yolo geojson imagej' ;;
    --ext) choices='png jpg tif npy bmp webp' ;;
    --of | --projection) choices='mean max min stddev' ;;
    --along) choices='z t' ;;
    --columns) choices=$("${COMP_WORDS[0]}" columns 2>/dev/null | grep -o '^[a-z_]* ') ;;
    --format) choices='csv jsonl' ;;
    -f | --filter) choices=$("${COMP_WORDS[0]}" filters 2>/dev/null | grep -o '^[a-z]*') ;;
    *)
        if [[ $word == -* ]]; then
            choices="--help $(_texelscope_options "$command")"
            ((COMP_CWORD > 1)) || choices+=' --version'
        elif ((COMP_CWORD == 1)); then
            choices='view sum measure summary projection filter fill mask run regions devices filters columns check bench'
        fi
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

# With no match, readline completes file names.
complete -o default -F _texelscope texelscope
