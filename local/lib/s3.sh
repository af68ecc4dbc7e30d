# shellcheck shell=bash
# An S3 server with TLS: SeaweedFS, in the control namespace.

S3_NAME=s3.howdah.test
S3_BUCKET=backups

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
