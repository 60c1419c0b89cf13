from capsmodel.training.method import Method

METHODS: tuple[Method, ...] = ()
