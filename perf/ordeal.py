"""A benchmark for the soak: one model call, then one question. The scripts tell each task by its number."""

from green_agent import AGENT, USER, Benchmark, Check, Grade, ModelUser, Step, Task


class Ordeal(Benchmark):
    name, version, description = "ordeal", "1", "Echo a number."
    defaults = {"user_llm": "openai/scripted"}

    def tasks(self, settings):
        return [Task(id=str(number)) for number in range(settings.num_tasks or 10)]

    async def play(self, task, session):
        question = await session.seat(USER, ModelUser(session.user_model, "")).turn([Step(actor=AGENT, text=task.id)])
        await session.participant().turn([question])
        return "answered"

    def grade(self, task, trial):
        return Grade(checks=(Check(name="echo", passed=list(trial.speech(AGENT)) == [task.id]),))


benchmark = Ordeal()
