FROM python:3.15-slim

WORKDIR /source
COPY . .
RUN pip install --no-cache-dir --constraint requirements.lock . \
    && useradd --create-home ownvoice \
    && install --directory --owner ownvoice --mode 700 /data

USER ownvoice
WORKDIR /home/ownvoice
ENV OWNVOICE_DATA_DIR=/data NUMBA_CACHE_DIR=/data/numba HF_HOME=/data/huggingface
EXPOSE 8470
CMD ["ownvoice", "serve", "--host", "0.0.0.0"]
