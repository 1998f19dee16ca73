"""Docker and its kin."""

from ...model.program import Program

_EXEC = "env,e= env-file= user,u= workdir,w= index= interactive,i tty,t no-TTY,T detach,d"
_RUN = (
    f"{_EXEC} volume,v= publish,p= name= network,net= mount= entrypoint= platform= label,l= "
    "hostname,h= memory,m= cpus= restart= add-host= gpus= pull= attach,a= cpu-shares,c= "
    "rm init no-deps build"
)
_STARTS = (Program("exec", _EXEC, "text remote..."), Program("run", _RUN, "text remote..."))
_LIST = Program("ps", "filter,f= last,n= latest,l")
_COMPOSE = Program(
    "compose",
    "file,f= project-name,p= project-directory= profile= env-file= progress= ansi= parallel=",
    subcommands=(Program("down", "volumes,v timeout,t= rmi="), *_STARTS),
)

PROGRAMS = (
    Program(
        "docker podman nerdctl finch",
        "host,H= context,c= config= log-level,l= debug,D tls tlsverify",
        subcommands=(
            _COMPOSE,
            *_STARTS,
            _LIST,
            Program("container", subcommands=(*_STARTS, _LIST)),
            Program("system", subcommands=(Program("prune", "all,a volumes force,f filter="),)),
            Program("login", "username,u= password,p=", quiet=True),
        ),
        verbs={
            "drops-volumes": "volume rm|remove|prune; compose down --volumes;"
            "system prune --volumes; system reset; machine rm|reset",
            "destroys": "stack rm|remove|down; service|secret rm|remove; swarm leave --force;"
            "system prune --all",
            "publishes": "push unless * localhost[:/]*|127.0.0.1[:/]*; image|compose|manifest push;"
            "build|buildx --push",
            "deploys": "stack deploy",
            "signals": "rm|kill|stop; container rm|kill|stop",
            "stops": "compose down|stop|kill|rm",
            "lists-containers": "ps unless --filter|--last|--latest;"
            "container ls|ps unless --filter|--f",
        },
        fires="compose --ansi never down -v; volume prune; push acme/web:1",
        passes="compose up; system prune -f; run -v a:/b web; push localhost:5000/web",
        reads="ps|images|logs|inspect|info|version|stats|top|events|history|search|context;"
        "* ls|list|ps|logs|inspect|config unless run|exec|create|build|rm|stop|start|kill",
        targets={"context": "--context --host $DOCKER_HOST $DOCKER_CONTEXT docker"},
        selects={"docker": "context use *"},
        hosts="$DOCKER_HOST; pull|push|run|create *; image|container pull|push|run *; login *",
    ),
    Program(
        "docker-compose podman-compose",
        _COMPOSE.options,
        subcommands=_COMPOSE.subcommands,
        verbs={
            "drops-volumes": "down --volumes",
            "publishes": "push",
            "stops": "down|stop|kill|rm",
        },
        fires="-f a.yml down -v; stop",
        passes="up",
    ),
    Program(
        "skopeo crane oras regctl",
        verbs={"destroys": "delete; manifest|tag|image delete|rm", "publishes": "push"},
        fires="delete docker://acme/web:1",
        passes="inspect docker://acme/web:1",
    ),
)
