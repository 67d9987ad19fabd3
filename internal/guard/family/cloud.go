package family

const (
	terraform = "terraform|tofu|terragrunt|terraspace|cdktf"
	kubectl   = "kubectl|oc|kubecolor|k"
	fly       = "fly|flyctl"
	netlify   = "netlify|ntl|netlify-cli"
	vercel    = "vercel|vc"
	firebase  = "firebase|firebase-tools"

	cloudServers = "aws|gcp|gcloud|azure|kubernetes|kubectl|k|helm|pods|argocd|terraform|pulumi|cloudflare|vercel|netlify|heroku|railway|render|fly|flyio|" +
		"digitalocean|hetzner|supabase|neon|planetscale|firebase|atlas|upstash|coolify"
)

var cloud = Family{Name: "cloud", Only: forReal, Rows: []Row{
	{
		Run:  []string{"aws s3 cp|sync|mv", "gsutil cp|rsync|mv", "gcloud storage cp|rsync|mv", "azcopy copy|cp|sync", "s3cmd put|sync|cp|mv", "rclone copy|copyto|sync|move|moveto"},
		When: writesBucket, Does: "change what is in a bucket", Instead: "See what would change with its dry run, such as `aws s3 sync build s3://site --dryrun`.",
		Stops:  []string{"aws s3 sync build s3://site --delete", "aws s3 cp a.txt s3://b/ --acl public-read", "aws s3 mv s3://b/a .", "gsutil -m rsync -d -r dist gs://site", "rclone sync dist r2:site"},
		Passes: []string{"aws s3 cp s3://b/a.txt . --profile live", "aws s3 cp s3://b/a.txt -", "gcloud storage cp gs://b/a .", "rclone copy r2:site backup"},
	},
	{
		Run: []string{"aws"},
		Unless: []string{
			"aws s3 cp|sync|mv", "aws configure|sso|history|bedrock-runtime|athena|rds-data|redshift-data", "aws eks update-kubeconfig", "aws logs start-query|stop-query|start-live-tail",
			"aws cloudformation create-change-set", "aws --generate-cli-skeleton|--no-execute-changeset", "aws ssm start-session", "aws ecs execute-command", "aws * export-*", "aws dynamodb execute-statement --statement=select*",
		},
		When: changesAWS, Does: "change or delete something in AWS", Instead: "Look with a describe or list command, such as `aws ec2 describe-instances`, and give the user the command to run.",
		Stops: []string{
			"aws s3 rm s3://uploads --recursive", "aws --profile live rds delete-db-instance --db-instance-identifier shop", "aws --no-cli-pager newservice delete-thing",
			"aws iam attach-user-policy --user-name a", "docker run --rm amazon/aws-cli s3 rb s3://b", "aws-vault exec live -- aws ec2 terminate-instances", "cmd> aws.exe ssm put-parameter --name a",
			`mcp> aws/call_aws {"cli_command": "aws s3 rb s3://a"}`,
		},
		Passes: []string{
			"aws s3 ls s3://uploads/", "aws --region eu-west-1 logs tail /app", "aws ec2 terminate-instances --dry-run", "aws rds delete-db-instance help", "aws sts get-caller-identity",
			"aws --endpoint-url=http://localhost:4566 s3 rb s3://b", "aws dynamodb batch-get-item", "aws configure set region eu-west-1",
		},
	},
	{
		Run: []string{
			"gcloud|az|azd|doctl|hcloud|linode-cli|vultr-cli|scw|oci|ibmcloud|openstack|civo|eksctl|kops|databricks|confluent",
			"aliyun|tccli|yc|exo|upctl|ovhcloud|stackit|rosa|avn|ccloud|astra|runpodctl|fastly|akamai|flarectl|cli53|kn",
		},
		Unless: []string{
			"gcloud config|auth|components|init|topic|emulators", "gcloud alpha|beta emulators", "gcloud storage cp|rsync|mv", "gcloud ** ssh|scp",
			"az|azd config|configure|extension|bicep|upgrade|login|cloud|env|auth|repos|boards", "az account set|clear", "azd --preview", "doctl|hcloud|scw auth|context|config", "doctl ** kubeconfig",
			"aliyun|tccli|yc|exo|upctl|ovhcloud|stackit|ccloud|astra|fastly|akamai|kn|civo|oci|ibmcloud|linode-cli|databricks|confluent config|configure|profile|auth|setup|plugin|update|install|context",
		},
		When: changesByVerb, Does: "change or delete something in the cloud", Instead: "Look with a describe, show or list command, such as `az group list`, and give the user the command to run.",
		Stops: []string{
			"gcloud projects add-iam-policy-binding shop --member allUsers", "az group delete -n shop --yes", "gcloud --project shop run deploy api", "gcloud logging logs delete x",
			"az keyvault secret set --name a", "doctl compute droplet delete 1", "eksctl delete cluster", "azd down", "aliyun ecs DeleteInstance --InstanceId i-1",
		},
		Passes: []string{
			"gcloud run services describe delete-me", "gcloud deploy releases list", "gcloud config set project shop", "az group delete --help", "az account set -s x",
			"az deployment group what-if -g a", "gcloud container clusters get-credentials a",
		},
	},
	{
		Run: []string{
			"gsutil rm|rb|mb|setmeta", "gsutil * set|ch", "bq rm|mk|update|load|cp|truncate|*-iam-policy*", "azcopy rm|remove", "s3cmd rm|del|rb|setacl", "rclone delete|deletefile|purge",
			"az rest --method|-m=delete|put|patch|post", "mc rm|rb", "gcloud run jobs execute", "vault|bao delete|write|destroy", "vault|bao kv|secrets|policy|auth|token|lease put|patch|delete|destroy|disable|write|revoke", "vault|bao kv metadata delete",
			"doppler|infisical secrets set|delete|upload", "nomad run|stop", "nomad job run|stop|scale|revert", "consul kv put|delete",
			"remove-az*|new-az*|set-az*|stop-az*|restart-az*|update-az*|remove-s3*|write-s3*|remove-ec2*|stop-ec2*|remove-rds*|remove-iam*|remove-cfn*|remove-ddb*|remove-lm*",
		},
		Unless: []string{"bq get-iam-policy", "set-azcontext|new-azstoragecontext"},
		Does:   "change or delete stored data, secrets or resources",
		Stops:  []string{"gsutil -m rm -r gs://b", "bq rm -r -f shop", "vault kv delete secret/a", "ps> Remove-AzResourceGroup -Name shop -Force"},
		Passes: []string{"gsutil ls gs://b", "bq ls", "ps> Get-AzVM", "ps> Remove-AzVM -Name a -WhatIf", "ps> Set-AzContext -Subscription a"},
	},
	{
		Run: []string{
			kubectl + " apply|create|delete|patch|replace|edit|scale|autoscale|set|label|annotate|expose|run|drain|cordon|uncordon|taint|new-app|new-project",
			kubectl + " rollout restart|undo|pause|resume", kubectl + " certificate approve|deny", kubectl + " argo rollouts promote|abort|undo|restart|set", "k3s|microk8s|minikube kubectl apply|create|delete|patch|replace|scale|drain",
		},
		Unless: []string{kubectl + " apply view-last-applied", kubectl + " --local", kubectl + " --list", kubectl + " create token"},
		Does:   "change a Kubernetes cluster", Add: "--dry-run=client", Instead: "Check it with `kubectl diff -f k8s/`, and give the user the command to run.",
		Stops:  []string{"kubectl delete namespace shop", "kubectl -n shop apply -f k8s/", "kustomize build . | kubectl apply -f -", "kubectl rollout restart deploy/api"},
		Passes: []string{"kubectl get pods -A", "kubectl apply --dry-run=server -f k8s/", "kubectl rollout status deploy/api", "kubectl config delete-context a", "kubectl auth can-i delete pods"},
	},
	{
		Run: []string{
			"helm install|upgrade|uninstall|delete|del|un|rollback", "helmfile apply|sync|destroy|delete", "argocd app|appset|proj|cluster sync|delete|create|set|rollback|rm",
			"flux bootstrap|delete|create|install|uninstall|suspend|resume|reconcile !--export", "skaffold run|deploy|delete", "istioctl install|uninstall", "kapp deploy|delete",
			"velero ** delete|create", "kubeadm reset", "docker stack deploy|rm|remove", "docker service|secret rm|remove|update|scale",
		},
		Does: "change what is installed in a cluster", Instead: "Check it with `helm template app ./chart`, and give the user the command to run.",
		Stops:  []string{"helm upgrade --install app ./chart", "helm -n shop uninstall app", "argocd app delete shop"},
		Passes: []string{"helm upgrade app ./chart --dry-run", "helm repo update", "helm plugin install x", "helmfile diff"},
	},
	{
		Run: []string{
			terraform + " apply|destroy|deploy|import|taint|untaint|force-unlock|up|down", terraform + " state rm|mv|push|replace-provider", terraform + " workspace delete",
			"terragrunt run-all|run|stack ** apply|destroy",
		},
		Does: "change infrastructure, or the record of it", Instead: "Show the change with `terraform plan`, and give the user the command to run.",
		Stops:  []string{"terraform destroy -auto-approve", "tofu -chdir=infra apply", "terragrunt run --all -- apply", "terraform state rm a.b"},
		Passes: []string{"terraform plan -destroy", "terraform state list", "terraform init", "terragrunt run-all plan"},
	},
	{
		Run: []string{
			"pulumi up|update|destroy|down|import|cancel !--preview-only", "pulumi stack rm|import", "pulumi state delete|move|unprotect", "cdk|aws-cdk deploy|destroy|bootstrap|import|watch|rollback !--no-execute",
			"sam deploy|delete|sync !--no-execute-changeset", "serverless|sls|sst deploy|remove|rollback", "sst secret set|remove|load", "amplify push|publish|delete", "ampx ** delete|pipeline-deploy", "aws-nuke --no-dry-run", "cloud-nuke aws", "copilot ** deploy|delete",
			"eb deploy|terminate|create|setenv|scale", "chalice|zappa deploy|delete|undeploy|update", "ansible-playbook !--check|-C|--syntax-check|--list-*|--version", "packer build",
			"kamal deploy|redeploy|setup|remove|rollback", "cap * deploy|deploy:rollback", "func azure functionapp publish",
		},
		Unless: []string{"serverless|sls deploy list"},
		Does:   "deploy or destroy infrastructure", Instead: "Show the change with `pulumi preview` or `cdk diff`, and give the user the command to run.",
		Stops:  []string{"pulumi destroy --yes", "npx cdk deploy --all", "npx sls remove", "ansible-playbook site.yml"},
		Passes: []string{"npx cdk synth", "pulumi stack ls", "sam local invoke", "ansible-playbook site.yml --check"},
	},
	{
		Run: []string{
			vercel + " --prod|--production", vercel + " --target=production", netlify + " deploy --prod|-p|--prod-if-unlocked", fly + " deploy|launch !--build-only|--no-deploy", firebase + " deploy",
			"wrangler deploy|publish !--env|-e=preview", "wrangler pages deploy|publish !--branch", "wrangler pages deploy|publish --branch=main|master|production", "railway up",
			"convex deploy !--preview-create", "deployctl|deno deploy --prod", "eas submit", "eas update --branch|--channel=production", "gh-pages", "mkdocs gh-deploy", "surge *", "modal deploy",
			"cf push", "sf project deploy start|quick", "shopify theme publish", "shopify theme push --live|--allow-live|--publish", "shopify app deploy|release", "sanity|appwrite|caprover|clever|vapor|forge deploy",
		},
		Unless: []string{vercel + " build|pull|ls|list|logs|inspect|env|dev", "surge list|login|whoami"},
		Does:   "deploy to production", Instead: "Deploy a preview, such as `vercel deploy` or `firebase hosting:channel:deploy review`, or give the user the command to run.",
		Stops:  []string{"npx vercel --prod", "netlify deploy --prod --dir dist", "fly deploy", "firebase deploy --only hosting", "pnpm wrangler deploy"},
		Passes: []string{"npx vercel", "vercel build --prod", "netlify deploy --dir dist", "wrangler deploy --dry-run", "wrangler pages deploy dist --branch feature", "fly deploy --build-only"},
	},
	{
		Run: []string{
			vercel + "|" + netlify + "|" + fly + "|" + firebase + "|heroku|wrangler|railway|render|dokku|supabase|neon|neonctl|pscale|turso|upstash|koyeb|northflank",
			"atlas cluster*|dbuser*|project*|accesslist*|backup*", "convex env",
		},
		Unless: []string{
			vercel + "|" + netlify + "|" + fly + " deploy|launch|dev|build|pull|link|telemetry|auth|agent|version|ssh|proxy|console|settings", netlify + " functions:create|functions:invoke",
			firebase + " hosting:channel:deploy|hosting:channel:create|emulators:*|use|login*|experiments:*|target:*|setup:*", "heroku run*|local*|plugins*|update|git:*|auth:*", "railway run|link|upgrade",
			"wrangler deploy|publish|dev|init|types|telemetry", "wrangler pages deploy|publish|dev", "wrangler versions upload", "wrangler d1 migrations|execute", "wrangler|supabase --local",
			"supabase start|stop|init|link|migration|gen|test|db", "neon|neonctl set-context", "turso auth|config|dev|update", "turso db shell", "dokku run",
		},
		When: changesByVerb, Does: "change or delete an app, a database or its settings at a hosting service",
		Instead: "Look with its list, status or logs command, such as `fly status`, and give the user the command to run.",
		Stops: []string{
			"heroku config:unset DATABASE_URL -a shop", "npx wrangler d1 delete shop", "flyctl apps destroy shop -y", "vercel env rm KEY production", "railway volume delete",
			"supabase functions deploy api", "turso db destroy shop", "neonctl branches delete main", "heroku ps:scale web=0",
		},
		Passes: []string{"heroku logs -a shop -n 100", "fly scale show", "vercel env ls", "supabase start", "wrangler kv key put a b --local", "heroku run rails db:migrate", "netlify status"},
	},
	{
		// These have many local commands too, so only what deletes or sets a secret counts.
		Run: []string{
			"cf|cloudflared|modal|eas|eas-cli|b2|s5cmd|mc|amplify|convex|sanity|contentful|appwrite|nhost|xata|tb|tiger|snow|platform|upsun|clever|scalingo|" +
				"porter|okteto|zeabur|caprover|coolify|dokploy|terminus|vapor|auth0|stripe|twilio|sf|shopify|temporal|argo|tkn|talosctl",
		},
		Unless: []string{"* config|context|plugin|plugins|alias|profile|profiles|auth|logout|local", "amplify remove"},
		When:   deletesByVerb, Does: "delete something, or set a secret, at a hosted service",
		Stops:  []string{"cf delete shop -f", "cloudflared tunnel delete shop", "eas env:delete --variable-name A", "modal secret create db A=b", "npx sanity dataset delete production"},
		Passes: []string{"cf apps", "modal volume ls weights", "stripe listen", "sf plugins remove a", "eas secret:list"},
	},
	{
		Run:   []string{"railway variables|variable --set", "heroku maintenance:on", vercel + " alias *.* *.*", "netlify api delete*|update*|create*"},
		Does:  "change a hosted app's settings",
		Stops: []string{"railway variables --set A=1", "heroku maintenance:on"}, Passes: []string{"railway status", "heroku maintenance"},
	},
	{
		Tool: []string{
			cloudServers + " delete|destroy|remove|terminate|uninstall|apply|scale|patch|update|create|set|put|deploy|restart|pause|reset|rollback|install|upgrade|merge" +
				" !list|get|describe|search|docs|documentation|plan|preview|migration|comment|issue",
		},
		Does:   "change or delete something in the cloud",
		Stops:  []string{`mcp> kubernetes/kubectl_delete {"name": "api"}`, `mcp> cloudflare/r2_bucket_delete {"name": "a"}`},
		Passes: []string{`mcp> vercel/list_deployments {}`, `mcp> linear/delete_comment {"id": "1"}`, `mcp> supabase/apply_migration {"query": "create table a(b int)"}`},
	},
}}
