apiVersion: v2
name: howdah
description: A Kubernetes operator for highly available PostgreSQL
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.30.0-0"
