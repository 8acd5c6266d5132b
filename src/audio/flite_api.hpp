#pragma once

/// The part of flite's C interface that we call. conda-forge ships the libraries without headers.
extern "C" {

struct cst_voice;
struct cst_utterance;
struct cst_relation;
struct cst_item;

struct cst_wave {
  const char* type;
  int sample_rate;
  int num_samples;
  int num_channels;
  short* samples;
};

int flite_init();
cst_voice* register_cmu_us_rms(const char* folder);
cst_voice* register_cmu_us_slt(const char* folder);
cst_utterance* flite_synth_text(const char* text, cst_voice* voice);
void delete_utterance(cst_utterance* utterance);
cst_wave* utt_wave(cst_utterance* utterance);
cst_relation* utt_relation(const cst_utterance* utterance, const char* name);
cst_item* relation_head(cst_relation* relation);
cst_item* item_next(const cst_item* item);
cst_item* flite_path_to_item(const cst_item* item, const char* path);
const char* flite_ffeature_string(const cst_item* item, const char* path);
float flite_ffeature_float(const cst_item* item, const char* path);
}
