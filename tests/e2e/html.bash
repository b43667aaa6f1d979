# Reading the pages of prof-html.

# section ID FILE
section() {
    sed -n "/<section id='$1'>/,/<\/section>/p" "$2"
}

# browse FILE EXPRESSION: prints what the JavaScript expression gives in the loaded page,
# and then any message of the console.
browse() {
    local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
        --disable-background-networking --disable-component-update --user-data-dir="$PWD/browser")
    [[ $EUID != 0 ]] || flags+=(--no-sandbox)
    cp "$1" probe.html
    printf '<script>document.body.textContent = "\\nanswer " + %s + "\\n"</script>' "$2" >>probe.html
    timeout 120 chromium "${flags[@]}" --enable-logging=stderr --window-size=1280,800 \
        --dump-dom "file://$PWD/probe.html" 2>browser.log | sed -n 's/^answer //p'
    sed -n '/:CONSOLE/p' browser.log
}
