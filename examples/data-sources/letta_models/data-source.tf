data "letta_models" "all" {}

output "long_context_models" {
  value = [for handle, model in data.letta_models.all.models : handle if model.context_window >= 200000]
}

output "embedding_handles" {
  value = keys(data.letta_models.all.embeddings)
}
