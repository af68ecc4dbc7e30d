# shellcheck shell=bash
# An S3 server with TLS: SeaweedFS, in the control namespace.

S3_NAME=s3.howdah.test
S3_BUCKET=backups
S3_DELAY_PORT=4443

install_s3() { cached "$CACHE/s3" "$S3_PACKAGE" conda_create "$CACHE/s3" "$S3_PACKAGE"; }

create_s3_credentials() {
  mkdir -p "$STATE/s3/data"
  signed_certificate s3 "/CN=$S3_NAME" "DNS:$S3_NAME"
  openssl rand -hex 20 | tr -d '\n' >"$STATE/s3/secret-key"
  cat >"$STATE/s3/identities.json" <<END
{"identities": [{"name": "howdah", "actions": ["Admin", "Read", "Write", "List"],
  "credentials": [{"accessKey": "howdah", "secretKey": "$(<"$STATE/s3/secret-key")"}]}]}
END
}

# The filer holds the buckets. It has no authentication, and so listens on the namespace's loopback alone.
has_bucket() {
  echo "s3.bucket.create -name $S3_BUCKET" | "${IN_CONTROL[@]}" timeout 5 "$CACHE/s3/bin/weed" shell -master 127.0.0.1:9333 || true
  "${IN_CONTROL[@]}" node --eval "fetch('http://127.0.0.1:8888/buckets/$S3_BUCKET/').then(({ ok }) => process.exit(ok ? 0 : 1))"
}

# serve_s3 ADDRESS LAUNCHER...: its parts talk over sockets in /tmp, which a second server would take over.
serve_s3() {
  "${@:2}" unshare --mount sh -c 'mount --types tmpfs tmpfs /tmp && exec "$@"' - \
    "$CACHE/s3/bin/weed" server -dir "$STATE/s3/data" -ip 127.0.0.1 -ip.bind 127.0.0.1 \
    -master.telemetry=false -master.volumeSizeLimitMB 1024 -volume.max 64 -filer -s3 -s3.config "$STATE/s3/identities.json" \
    -s3.domainName "$S3_NAME" -s3.ip.bind "$1" -s3.port 443 -s3.key.file "$PKI/s3.key" -s3.cert.file "$PKI/s3.crt"
}

start_s3() {
  install_s3
  [[ -f $STATE/s3/identities.json ]] || create_s3_credentials
  serve_s3 "$CONTROL_IP" start_process s3 "${IN_CONTROL[@]}"
  await 90 "the S3 server; see scripts/local logs s3" has_bucket
  publish_secret s3 --from-literal AWS_ACCESS_KEY_ID=howdah --from-file "AWS_SECRET_ACCESS_KEY=$STATE/s3/secret-key"
  publish_secret s3-ca --from-file "ca.crt=$PKI/ca.crt"
  kube get secret backup-key >/dev/null 2>&1 || publish_secret backup-key --from-literal "passphrase=$(openssl rand -hex 24)"
}

# delay_s3 MS: new connections are led through a relay, which stays for those that it has once the delay is 0.
delay_s3() {
  local chain bundle=$STATE/s3/delay.cjs
  local rule=(! --source 127.0.0.1 --destination "$CONTROL_IP" --protocol tcp --dport 443 --jump DNAT --to "$CONTROL_IP:$S3_DELAY_PORT")
  [[ -d $STATE/s3 ]] || die "there is no S3 server; run scripts/local up --with s3"
  echo "$1" >"$STATE/s3/delay.next"
  mv "$STATE/s3/delay.next" "$STATE/s3/delay"
  if (($1 > 0)) && ! is_running s3-delay; then
    (cd "$ROOT" && node_modules/.bin/esbuild local/s3-delay.ts --bundle --platform=node --log-level=warning --outfile="$bundle")
    start_process s3-delay "${IN_CONTROL[@]}" "$(node -p process.execPath)" "$bundle" "$CONTROL_IP" "$S3_DELAY_PORT" "$STATE/s3/delay"
    await 10 "the relay; see scripts/local logs s3-delay" "${IN_CONTROL[@]}" socat -u /dev/null "TCP4:$CONTROL_IP:$S3_DELAY_PORT"
  fi
  for chain in PREROUTING OUTPUT; do
    "${IN_CONTROL[@]}" iptables --wait --table nat --delete "$chain" "${rule[@]}" 2>/dev/null || true
    (($1 == 0)) || "${IN_CONTROL[@]}" iptables --wait --table nat --append "$chain" "${rule[@]}"
  done
}
