"""The packaged OpenSSL would look in the folder where it was built, and so would trust no mail server."""

import os

os.environ.setdefault("OPENSSL_CONF", "/etc/ssl/openssl.cnf")
os.environ.setdefault("SSL_CERT_DIR", "/etc/ssl/certs")
os.environ.setdefault("SSL_CERT_FILE", "/etc/ssl/certs/ca-certificates.crt")
