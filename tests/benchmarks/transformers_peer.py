"""Run by a Python that has torch, transformers, minicons and gguf, for the `transformer` part.

transformers_peer.py serve FOLDER DTYPE PORT    `generate` at /v1/completions, minicons at /score
transformers_peer.py convert FOLDER FILE        the same weights in float32, for llama.cpp
"""

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import gguf
import torch
from minicons.scorer import IncrementalLMScorer
from transformers import AutoModelForCausalLM


def serve(folder, dtype, port):
    scorer = IncrementalLMScorer(folder, "cpu", dtype=getattr(torch, dtype))

    def score(body):
        texts = body["texts"]
        return [scorer.sequence_score(texts[at : at + 32]) for at in range(0, len(texts), 32)]

    def complete(body):
        sent, count = body["prompt"], body["max_tokens"]
        prompt = torch.tensor([scorer.tokenizer.encode(sent) if isinstance(sent, str) else sent])
        ids = scorer.model.generate(
            prompt, min_new_tokens=count, max_new_tokens=count, do_sample=False
        )
        written = ids[0, prompt.shape[1] :]
        return {
            "choices": [{"text": scorer.tokenizer.decode(written)}],
            "usage": {"completion_tokens": len(written)},
        }

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            with torch.inference_mode():
                reply = (score if self.path == "/score" else complete)(body)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

    HTTPServer(("127.0.0.1", int(port)), Handler).serve_forever()


def convert(folder, file):
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    config, writer = model.config, gguf.GGUFWriter(file, "llama")
    writer.add_block_count(config.num_hidden_layers)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_freq_base(config.rope_parameters["rope_theta"])

    vocabulary = json.loads(Path(folder, "tokenizer.json").read_text())["model"]["vocab"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(vocabulary, key=vocabulary.get))
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    for name, parameter in model.named_parameters():
        weight = parameter.detach().numpy()
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # llama.cpp turns a head's neighbouring numbers, where transformers pairs its halves.
            halves = weight.reshape(-1, 2, config.head_dim // 2, config.hidden_size)
            weight = halves.swapaxes(1, 2).reshape(weight.shape)
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), weight)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    {"serve": serve, "convert": convert}[sys.argv[1]](*sys.argv[2:])
