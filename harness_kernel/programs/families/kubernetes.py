"""Kubernetes: its client, and the programs that install into a cluster or manage one."""

from ...model.program import Program
from ...model.words import UNKNOWN

_EXEC = "stdin,i tty,t quiet,q"
_CONTEXT = {"context": "--context kubeconfig"}
_KUBECTL_ROLLS_OUT = ("apply", "set image", "rollout undo")
_KUBECTL_READS = (
    "get|describe|logs|top|events|explain|diff|wait|version|api-resources|api-versions"
    "|cluster-info|config|kustomize|completion|plugin|options|help|port-forward|ctx|ns|whoami;"
    "auth can-i|whoami; rollout status|history; apply view-last-applied; cp *:* unless * * *:*;"
    "... unless *"
)
_HELM_READS = (
    "list|ls|status|get|history|hist|show|inspect|search|template|lint|diff|verify|version|env"
    "|help|completion|repo|registry|dependency|dependencies|dep|package|pull|fetch|create|plugin;"
    "... unless *"
)


def _in_production(*options: str) -> str:
    names = ("prod", "production", "prod[-_]*", "*[-_/]prod", "*[-_/]production")
    return "|".join(f"--{option}={name}" for option in options for name in names)


PROGRAMS = (
    Program(
        "kubectl oc kubecolor k",
        "namespace,n= context= kubeconfig= cluster= user= server,s= token= as= v= filename,f= "
        "selector,l= output,o= container,c= request-timeout= kustomize,k= replicas= "
        "cache-dir= as-group= all-namespaces,A insecure-skip-tls-verify help,h",
        does="text...",
        subcommands=(
            Program("exec", _EXEC, "text remote..."),
            Program("rsh", _EXEC, "text remote..."),
        ),
        inherited=True,
        verbs={
            "reveals": "config view --raw|--flatten; create token; view-secret *;"
            "whoami --t|--show-token;"
            "get secret|secrets|secret[/.,]*|secrets[/.,]*|*,secret|*,secrets|*,secret*,* "
            "--output|--template unless --output=name|--output=wide|--output=*{.type}"
            "|--output=*metadata*; extract secret/* --to; set env --resolve",
            "destroys": "delete; replace --force; apply --prune",
            "deploys": ";".join(
                f"{verb} {_in_production('context', 'namespace')} unless * view-*"
                for verb in _KUBECTL_ROLLS_OUT
            ),
            "disrupts": "drain; adm drain; scale --replicas=0; taint ... *:NoExecute",
        },
        fires="-n prod delete deploy web; drain node-1; scale deploy/web --replicas 0",
        passes="get pod delete; delete pod x --dry-run=client; scale deploy/web --replicas 3",
        reads=_KUBECTL_READS,
        targets={**_CONTEXT, "namespace": f"--namespace ={UNKNOWN}"},
        selects={"kubeconfig": "config use-context|use *; config set current-context *; ctx *"},
        hosts="--server",
    ),
    Program("kubectx", selects={"kubeconfig": "* unless --d"}),
    Program(
        "kind k3d", selects={"kubeconfig": "create cluster; cluster create; export kubeconfig"}
    ),
    Program(
        "microk8s k3s k0s",
        "namespace,n=",
        verbs={"destroys": "reset; kubectl delete; helm uninstall"},
        fires="kubectl -n a delete pvc data",
        passes="kubectl get pods",
    ),
    Program(
        "helm",
        "namespace,n= kube-context= kubeconfig= kube-apiserver= kube-token= values,f= set= "
        "username,u= password,p= debug help,h",
        verbs={
            "destroys": "uninstall|delete|del|un",
            "publishes": "push",
            "deploys": f"install|upgrade|rollback {_in_production('kube-context', 'namespace')}",
        },
        fires="-n prod uninstall web",
        passes="uninstall web --dry-run; repo remove old; upgrade web ./chart",
        reads=_HELM_READS,
        targets={
            "context": "--kube-context $HELM_KUBECONTEXT kubeconfig",
            "namespace": f"--namespace $HELM_NAMESPACE ={UNKNOWN}",
        },
        hosts="--kube-apiserver; registry login *",
    ),
    Program(
        "helmfile skaffold kapp tilt devspace",
        "environment,e= file,f= namespace,n=",
        verbs={"destroys": "destroy|delete|purge"},
        fires="-e prod destroy",
        passes="diff",
    ),
    Program(
        "argocd flux velero istioctl linkerd",
        "namespace,n= context= server=",
        verbs={"destroys": "delete|uninstall; * delete|rm; app sync --prune"},
        fires="app delete web; backup delete nightly; uninstall",
        passes="app get web; app sync web",
    ),
    Program(
        "eksctl kops kubeadm talosctl clusterctl",
        verbs={"destroys": "delete|reset", "disrupts": "drain"},
        fires="delete cluster --name prod",
        passes="get clusters",
    ),
)
