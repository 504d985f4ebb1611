#!/usr/bin/env bash
# Builds a wheel that carries its native libraries, with their licences: python/wheel/build.sh FOLDER [pip options]
# It is for the `python` on the path, which has the packages of requirements/build.txt and wheel.txt.
set -euo pipefail
mkdir -p "$1"
folder=$(realpath "$1")
shift
cd "$(dirname "$0")/../.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

python -m pip wheel --quiet --disable-pip-version-check --no-deps --no-build-isolation --wheel-dir "$work/plain" "$@" .
python -m wheel unpack --dest "$work/unpacked" "$work"/plain/*.whl
tree=$(echo "$work"/unpacked/*)

mkdir "$work/lib"
cc -shared -fPIC -Wl,-soname,libjbig.so.0 -o "$work/lib/libjbig.so.0" python/wheel/no_jbig.c
export LD_LIBRARY_PATH=$work/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

# HDF5 is opened by its name, so auditwheel would not see it. Debian's links libcurl and OpenSSL for a driver that Tamis
# never uses, and with them some thirty libraries. They give way to one whose functions only have the same names.
hdf5=$(grep --only-matching --text --max-count 1 'libhdf5[a-z_]*\.so[.0-9]*[0-9]' "$tree"/*.data/scripts/tamis | sed 1!d)
hdf5_path=$(cc -print-file-name="$hdf5")
mkdir "$tree/tamis.libs"
cp "$hdf5_path" "$tree/tamis.libs/"
nm --dynamic --undefined-only "$hdf5_path" | sed -En 's/.* (\w+)@(CURL|OPENSSL).*/void \1(void) { __builtin_trap(); }/p' |
  cc -shared -fPIC -Wl,-soname,libno_s3.so -o "$work/lib/libno_s3.so" -x c -
for library in $(patchelf --print-needed "$hdf5_path" | grep -E '^lib(curl|crypto)'); do
  patchelf --replace-needed "$library" libno_s3.so "$tree/tamis.libs/$hdf5"
done

# The command needs every library that the modules do. The C and C++ runtimes stay the system's.
licences=$(echo "$tree"/*.dist-info)/licenses
for library in "$hdf5_path" $(ldd "$tree"/*.data/scripts/tamis "$tree/tamis.libs/$hdf5" | awk '$3 ~ /^\// { print $3 }'); do
  case ${library##*/} in libc.* | libm.* | libstdc++.* | libgcc_s.* | libjbig.* | libno_s3.*) continue ;; esac
  library=$(realpath "$library")
  if package=$(dpkg-query --search "$library" 2>/dev/null || dpkg-query --search "${library#/usr}" 2>/dev/null); then
    cp "/usr/share/doc/${package%%:*}/copyright" "$licences/${package%%:*}.txt"
  else
    echo "No licence was found for $library: add it before passing the wheel on." >&2
  fi
done

python -m wheel pack --dest-dir "$work" "$tree"
python -m auditwheel repair --wheel-dir "$folder" "$work"/*.whl
