#include "categories.h"

#include "profkit/support/base/cxx_name.h"

enum { COMMUNICATION_RULE = 3 };

// The first match decides, so that `paged_attention_reduce` is attention and `igemm_fwd` is a
// convolution. The patterns see a name without its template arguments and parameters, where any
// word may occur. Only if none matches do those marked see the template arguments too, which is
// where CUTLASS and Composable Kernel say what a kernel does.
static const struct {
  const char *category, *pattern;
  bool sees_templates;
} built_in[] = {
    // Inductor names a kernel for the operators whose results it reads, and says first what it is.
    {"elementwise", "^triton_poi_"},
    {"normalization", "^triton_(red|per)_.*((layer|batch|group|rms)_norm|softmax)"},
    {"reduction", "^triton_(red|per)_"},
    [COMMUNICATION_RULE] =
        {"communication",
         "(?i)(^|::|\\d)([nr]ccl|msccl)|cross_device_reduce|reduce_?scatter|quick_?reduce|"
         "(?<!sm|c)all_?(reduce|gather|(to|2)_?all)|(nv|roc)shmem|deep_ep::"},
    {"attention",
     "(?i)attention|attn|fmha|flash_(fwd|bwd)|flash::|sdpa|(^|::|_)(mha|mla|pa)_|^bwd_kernel_(d[kq]"
     "|fuse)|"
     "^bwd_preprocess|^_fwd_(grouped_)?kernel(_stage\\d)?$|Batch(Prefill|Decode)|MergeStates",
     true},
    {"convolution",
     "(?i)conv(?!er[tgs]|ex)|^igemm_|implicit_?gemm|winograd|fprop|[dw]grad|im2d?col|col2im|scudnn",
     true},
    {"gemm",
     "(?i)^(custom_)?Cijk_|gemm|gemv|mat(rix)?_?mul|mul_mat|nvjet|(^|_)(add|b|scaled_)?mm(_|$)|"
     "wvSplitK|"
     "splitKreduce|marlin|machete|fused_moe_kernel|(^|::)fmoe_",
     true},
    {"normalization",
     "(?i)(layer|batch|group|instance|rms|l2|weight)_?norm|(^|::|_)norm_kernel|(^|::)bn_(fw|bw)|"
     "softmax|"
     "GammaBeta|RowwiseMoments|cuComputeGradInput",
     true},
    {"elementwise", "(?i)elementwise|pointwise|multi_tensor_apply|act_and_mul|silu|gelu|relu|"
                    "sigmoid|activation|rotary|(^|::|_)rope|dropout|(^|::|_)(unary|binary|bin_"
                    "bcast|clamp|scale)(_|$)|"
                    "TensorOp|OpTensor|quant"},
    {"reduction", "(?i)reduc|arg(max|min)|scan|cumsum|top_?k|lpnorm|(max|avg)_?pool|"
                  "pooling|(^|::|_)sum(_|$)"},
    {"memory",
     "(?i)copy|cpy|memset|fillBuffer|transpose|permute|concat|gather|scatter|index_?select|"
     "[gs]et_rows|kv_?cache|_and_cache|nchwToNhwc|nhwcToNchw"},
};

static uint32_t intern_category(struct pk_roc_categories *categories, struct pk_str name) {
  for (size_t i = 0; i <= PK_COUNT(built_in); i++) {
    const char *known = i < PK_COUNT(built_in) ? built_in[i].category : "other";
    if (name.size == strlen(known) && strncasecmp(name.data, known, name.size) == 0)
      name = pk_str_of(known);
  }
  return pk_strpool_intern(categories->names, name);
}

struct pk_error *pk_roc_categories_start(struct pk_roc_categories *categories,
                                         struct pk_strpool *names, struct pk_arguments rules) {
  categories->names = names;
  categories->communication = pk_strpool_intern(names, PK_STR("communication"));
  categories->other = pk_strpool_intern(names, PK_STR("other"));
  PK_FOR_EACH (rule, rules) {
    struct pk_str pattern = pk_str_of(*rule), name = pk_str_trim(pk_str_take_until(&pattern, '='));
    if (!name.size || !pattern.size)
      return pk_error_new("--category: '%s' is not NAME=REGEX, such as gemm=^my_matmul", *rule);
    PK_PUSH(categories->given, (struct pk_roc_category_rule){intern_category(categories, name)});
    PK_TRY(pk_error_within(
        pk_pattern_new(pattern.data, PK_PATTERN_PERL, &PK_LAST(categories->given).pattern),
        "--category"));
  }
  return NULL;
}

void pk_roc_categories_cleanup(struct pk_roc_categories *categories) {
  PK_FOR_EACH (rule, categories->given)
    pk_pattern_free(rule->pattern);
  PK_FOR_EACH (rule, categories->built_in)
    pk_pattern_free(rule->pattern);
  free(categories->given.data);
  free(categories->built_in.data);
  pk_remap_cleanup(&categories->by_name);
  free(categories->collective_verdicts.data);
}

struct pk_error *pk_roc_categories_check(const struct pk_roc_categories *categories) {
  PK_FOR_EACH (rule, categories->given)
    PK_TRY(pk_error_within(pk_pattern_check(rule->pattern), "--category"));
  return NULL;
}

static bool matches_built_in(struct pk_roc_categories *categories, size_t index, const char *text) {
  if (index == categories->built_in.size) {
    struct pk_roc_category_rule rule = {
        pk_strpool_intern(categories->names, pk_str_of(built_in[index].category))};
    // A pattern of ours can only fail to compile for want of memory.
    if (pk_pattern_new(built_in[index].pattern, PK_PATTERN_PERL, &rule.pattern))
      pk_out_of_memory();
    PK_PUSH(categories->built_in, rule);
  }
  return pk_pattern_matches(categories->built_in.data[index].pattern, text);
}

// Tries the user's rules, and then the first `count` of ours.
static uint32_t classify(struct pk_roc_categories *categories, uint32_t name, size_t count) {
  struct pk_str text = pk_strpool_get(categories->names, name);
  PK_FOR_EACH (rule, categories->given)
    if (pk_pattern_matches(rule->pattern, text.data))
      return rule->category;
  PK_AUTO(pk_buffer) part = {0};
  for (int with_templates = 0; with_templates <= 1; with_templates++) {
    part.size = 0;
    pk_put_short_name(&part, text, with_templates ? PK_CXX_TEMPLATE_ARGUMENTS : 0);
    pk_put_char(&part, '\0');
    for (size_t i = 0; i < count; i++)
      if ((!with_templates || built_in[i].sees_templates) &&
          matches_built_in(categories, i, part.data))
        return categories->built_in.data[i].category;
  }
  return categories->other;
}

uint32_t pk_roc_category(struct pk_roc_categories *categories, uint32_t name) {
  uint32_t category = pk_remap_get(&categories->by_name, name);
  if (category != PK_NO_ID)
    return category;
  return pk_remap_set(&categories->by_name, name, classify(categories, name, PK_COUNT(built_in)));
}

// Our first patterns settle this, so the others need not be compiled.
bool pk_roc_is_collective(struct pk_roc_categories *categories, uint32_t name) {
  PK_GROW_TO(categories->collective_verdicts, name);
  int8_t *verdict = &categories->collective_verdicts.data[name];
  if (!*verdict)
    *verdict =
        classify(categories, name, COMMUNICATION_RULE + 1) == categories->communication ? 1 : -1;
  return *verdict > 0;
}
