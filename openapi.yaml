info:
  description: A real inference server around a model small enough to read. A body is read as JSON whatever its Content-Type, an empty one is `{}`, and `null` means unset. Logs are natural. The log of zero is `null` in the native API and -9999 in the providers'.
  title: nextword
  version: 0.3.0
security:
- {}
- apiKey: []
paths:
  /generate:
    post:
      tags:
      - Generate and score
      operationId: generate_text
      summary: Continue a prompt, one token at a time.
      description: A stream has one event for each token (`token`, `text`, `logprob`, a null `finish_reason`, and `trace` if asked), then one with the whole reply.
      parameters:
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/GenerateReply'
            text/event-stream: {}
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/GenerateRequest'
            examples:
              seeded:
                value:
                  seed: 0
              traced:
                value:
                  prompt: the cat
                  seed: 2
                  trace: true
              inline:
                value:
                  table:
                    <s>:
                      hello: 1
                    hello:
                      hello: 0.5
                      </s>: 0.5
                  seed: 0
  /score:
    post:
      tags:
      - Generate and score
      operationId: score_text
      summary: Say how likely the model was to write a text, token by token.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                anyOf:
                - $ref: '#/components/schemas/ScoreReply'
                - $ref: '#/components/schemas/ScoresReply'
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ScoreRequest'
            examples:
              one:
                value:
                  text: the cat
              several:
                value:
                  texts:
                  - the cat
                  - a dog
  /stages/tokenize:
    post:
      tags:
      - The four stages
      operationId: tokenize_stage
      summary: 1. Turn a prompt, or a conversation in the model's chat template, into a context.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ContextReply'
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TokenizeStageRequest'
            examples:
              a:
                value:
                  prompt: the
  /stages/distribution:
    post:
      tags:
      - The four stages
      operationId: distribution_stage
      summary: 2. Give the distribution of what may follow a context.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DistributionReply'
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/DistributionRequest'
            examples:
              the:
                value:
                  context:
                  - <s>
                  - the
  /stages/decode:
    post:
      tags:
      - The four stages
      operationId: decode_stage
      summary: 3. Take the first token whose running sum exceeds the draw.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DecodeReply'
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/DecodeRequest'
            examples:
              dog:
                value:
                  distribution:
                  - - cat
                    - 0.5
                  - - dog
                    - 0.3
                  - - mat
                    - 0.1
                  - - rug
                    - 0.1
                  u: 0.62
  /stages/append:
    post:
      tags:
      - The four stages
      operationId: append_stage
      summary: 4. Add a token to the context.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AppendReply'
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AppendRequest'
            examples:
              dog:
                value:
                  context:
                  - <s>
                  - the
                  token: dog
  /models:
    get:
      tags:
      - Models
      operationId: list_models
      summary: List the models in the server's folders.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelsReply'
        default:
          $ref: '#/components/responses/Error'
  /models/{name}:
    get:
      tags:
      - Models
      operationId: show_model
      summary: Give one model's facts, and its rows if it is a table.
      description: A row that has a word made of digits comes as pairs, which keep their order in JavaScript.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelReply'
        default:
          $ref: '#/components/responses/Error'
  /validate:
    post:
      tags:
      - Models
      operationId: validate
      summary: Report every fault of a table or a named model. The status is 200 either way.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Report'
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ModelFields'
            examples:
              sound:
                value:
                  table:
                    <s>:
                      hello: 1
                    hello:
                      hello: 0.5
                      </s>: 0.5
              short:
                value:
                  table:
                    <s>:
                      </s>: 0.9
  /train:
    post:
      tags:
      - Models
      operationId: train
      summary: Count a text into a table, or into an n-gram model in ARPA's format. Nothing is stored.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TrainReply'
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TrainRequest'
            examples:
              two sentences:
                value:
                  text: The cat sat. The dog sat down.
              smoothed:
                value:
                  text: The cat sat. The dog sat down.
                  order: 3
                  smoothing: kneser-ney
  /analyze:
    post:
      tags:
      - Models
      operationId: analyze_table
      summary: Work out exactly how long a table's texts are, and compare with seeded runs.
      description: Lengths are in words, without `</s>`. Only `cap_probability` and `capped` apply the cap.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AnalyzeReply'
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AnalyzeRequest'
            examples:
              toy:
                value:
                  max_tokens: 20
              inline:
                value:
                  table:
                    <s>:
                      hello: 1
                    hello:
                      hello: 0.5
                      </s>: 0.5
                  runs: 100
  /similar:
    post:
      tags:
      - Models
      operationId: similar_words
      summary: Give the words whose vectors point most nearly the same way as a word's.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SimilarReply'
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SimilarRequest'
            examples:
              cat:
                value:
                  word: cat
                  top: 3
  /models/{name}/vectors:
    get:
      tags:
      - Under a model's URL
      operationId: word_vectors_for_model
      summary: Give the vectors of some words (`?word=cat&word=dog`), or else of the commonest.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/VectorsReply'
        default:
          $ref: '#/components/responses/Error'
  /inspect:
    post:
      tags:
      - Models
      operationId: inspect_layers
      summary: Show what each layer of a transformer does at a prompt's last token.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InspectReply'
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/InspectRequest'
            examples:
              with GPT-2 served:
                value:
                  model: gpt2
                  prompt: The keys to the cabinet
  /convert:
    post:
      tags:
      - Models
      operationId: convert
      summary: Give a table both as rows and as CSV, with its findings.
      description: The status is 200 even if the table is not valid, so that an editor can open and save it.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ConvertReply'
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ConvertRequest'
            examples:
              counts:
                value:
                  csv: "from,to,count\n<s>,tea,2\ntea,tea,1\ntea,</s>,3\n"
                  normalize: true
              to a matrix:
                value:
                  table:
                    <s>:
                      hello: 1
                    hello:
                      hello: 0.5
                      </s>: 0.5
                  matrix: true
  /v1/models:
    get:
      tags:
      - OpenAI
      operationId: list_openai_models
      summary: List the names that can be asked for. The default is first, as load testers take that one.
      parameters:
      - name: anthropic-version
        in: header
        schema:
          type: string
        description: With this header, the reply is in Anthropic's form.
      - name: x-goog-api-key
        in: header
        schema:
          type: string
        description: With this header, the reply is in Gemini's form.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                anyOf:
                - $ref: '#/components/schemas/ModelListReply'
                - $ref: '#/components/schemas/ModelPageReply'
                - $ref: '#/components/schemas/GeminiModelsReply'
        default:
          description: An error.
          content:
            application/json:
              schema:
                anyOf:
                - $ref: '#/components/schemas/ErrorReply'
                - $ref: '#/components/schemas/AnthropicErrorReply'
                - $ref: '#/components/schemas/GeminiErrorReply'
      security:
      - {}
      - apiKey: []
      - x-api-key: []
      - x-goog-api-key: []
  /models/{name}/v1/models:
    get:
      tags:
      - Under a model's URL
      operationId: list_openai_models_for_model
      summary: List the names that can be asked for. The default is first, as load testers take that one.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - name: anthropic-version
        in: header
        schema:
          type: string
        description: With this header, the reply is in Anthropic's form.
      - name: x-goog-api-key
        in: header
        schema:
          type: string
        description: With this header, the reply is in Gemini's form.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                anyOf:
                - $ref: '#/components/schemas/ModelListReply'
                - $ref: '#/components/schemas/ModelPageReply'
                - $ref: '#/components/schemas/GeminiModelsReply'
        default:
          description: An error.
          content:
            application/json:
              schema:
                anyOf:
                - $ref: '#/components/schemas/ErrorReply'
                - $ref: '#/components/schemas/AnthropicErrorReply'
                - $ref: '#/components/schemas/GeminiErrorReply'
      security:
      - {}
      - apiKey: []
      - x-api-key: []
      - x-goog-api-key: []
  /v1/models/{id}:
    get:
      tags:
      - OpenAI
      operationId: show_openai_model
      summary: Give one name's card.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      - name: anthropic-version
        in: header
        schema:
          type: string
        description: With this header, the reply is in Anthropic's form.
      - name: x-goog-api-key
        in: header
        schema:
          type: string
        description: With this header, the reply is in Gemini's form.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                anyOf:
                - $ref: '#/components/schemas/ModelCard'
                - $ref: '#/components/schemas/ModelInfo'
                - $ref: '#/components/schemas/GeminiModel'
        default:
          description: An error.
          content:
            application/json:
              schema:
                anyOf:
                - $ref: '#/components/schemas/ErrorReply'
                - $ref: '#/components/schemas/AnthropicErrorReply'
                - $ref: '#/components/schemas/GeminiErrorReply'
      security:
      - {}
      - apiKey: []
      - x-api-key: []
      - x-goog-api-key: []
  /models/{name}/v1/models/{id}:
    get:
      tags:
      - Under a model's URL
      operationId: show_openai_model_for_model
      summary: Give one name's card.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      - name: anthropic-version
        in: header
        schema:
          type: string
        description: With this header, the reply is in Anthropic's form.
      - name: x-goog-api-key
        in: header
        schema:
          type: string
        description: With this header, the reply is in Gemini's form.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                anyOf:
                - $ref: '#/components/schemas/ModelCard'
                - $ref: '#/components/schemas/ModelInfo'
                - $ref: '#/components/schemas/GeminiModel'
        default:
          description: An error.
          content:
            application/json:
              schema:
                anyOf:
                - $ref: '#/components/schemas/ErrorReply'
                - $ref: '#/components/schemas/AnthropicErrorReply'
                - $ref: '#/components/schemas/GeminiErrorReply'
      security:
      - {}
      - apiKey: []
      - x-api-key: []
      - x-goog-api-key: []
  /v1/completions:
    post:
      tags:
      - OpenAI
      operationId: create_completion
      summary: Continue one prompt or a batch of them.
      parameters:
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompletionReply'
            text/event-stream: {}
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CompletionRequest'
            examples:
              scored:
                value:
                  model: toy
                  prompt: the cat
                  echo: true
                  logprobs: 2
                  seed: 0
  /models/{name}/v1/completions:
    post:
      tags:
      - Under a model's URL
      operationId: create_completion_for_model
      summary: Continue one prompt or a batch of them.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompletionReply'
            text/event-stream: {}
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CompletionRequest'
            examples:
              scored:
                value:
                  model: toy
                  prompt: the cat
                  echo: true
                  logprobs: 2
                  seed: 0
  /v1/chat/completions:
    post:
      tags:
      - OpenAI
      operationId: create_chat_completion
      summary: Answer a conversation with a sentence, with JSON, or with a tool call.
      parameters:
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ChatReply'
            text/event-stream: {}
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ChatRequest'
            examples:
              hello:
                value:
                  messages:
                  - role: user
                    content: Hello!
                  seed: 0
  /models/{name}/v1/chat/completions:
    post:
      tags:
      - Under a model's URL
      operationId: create_chat_completion_for_model
      summary: Answer a conversation with a sentence, with JSON, or with a tool call.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ChatReply'
            text/event-stream: {}
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ChatRequest'
            examples:
              hello:
                value:
                  messages:
                  - role: user
                    content: Hello!
                  seed: 0
  /v1/responses:
    post:
      tags:
      - OpenAI
      operationId: create_response
      summary: Answer as chat does, in the Responses format, and store the response unless told not to.
      parameters:
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ResponseReply'
            text/event-stream: {}
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ResponseRequest'
            examples:
              hello:
                value:
                  input: Hello!
                  seed: 0
  /models/{name}/v1/responses:
    post:
      tags:
      - Under a model's URL
      operationId: create_response_for_model
      summary: Answer as chat does, in the Responses format, and store the response unless told not to.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ResponseReply'
            text/event-stream: {}
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ResponseRequest'
            examples:
              hello:
                value:
                  input: Hello!
                  seed: 0
  /v1/responses/input_tokens:
    post:
      tags:
      - OpenAI
      operationId: count_input_tokens
      summary: Count the tokens that the same request would have as its input, before any truncation.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InputTokensReply'
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ResponseRequest'
            examples:
              hello:
                value:
                  input: Hello!
                  seed: 0
  /models/{name}/v1/responses/input_tokens:
    post:
      tags:
      - Under a model's URL
      operationId: count_input_tokens_for_model
      summary: Count the tokens that the same request would have as its input, before any truncation.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InputTokensReply'
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ResponseRequest'
            examples:
              hello:
                value:
                  input: Hello!
                  seed: 0
  /v1/responses/{id}:
    get:
      tags:
      - OpenAI
      operationId: retrieve_response
      summary: Give a stored response.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ResponseReply'
        default:
          $ref: '#/components/responses/Error'
    delete:
      tags:
      - OpenAI
      operationId: delete_response
      summary: Delete a stored response. Those that continue it keep their whole conversation.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DeletedReply'
        default:
          $ref: '#/components/responses/Error'
  /models/{name}/v1/responses/{id}:
    get:
      tags:
      - Under a model's URL
      operationId: retrieve_response_for_model
      summary: Give a stored response.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ResponseReply'
        default:
          $ref: '#/components/responses/Error'
    delete:
      tags:
      - Under a model's URL
      operationId: delete_response_for_model
      summary: Delete a stored response. Those that continue it keep their whole conversation.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DeletedReply'
        default:
          $ref: '#/components/responses/Error'
  /v1/responses/{id}/input_items:
    get:
      tags:
      - OpenAI
      operationId: list_input_items
      summary: List the conversation that a stored response answered.
      description: The query may have `order` (`desc`, the default, or `asc`), `limit` (1 to 100, or else 20), and `after`, which is the last id of the page before.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ItemListReply'
        default:
          $ref: '#/components/responses/Error'
  /models/{name}/v1/responses/{id}/input_items:
    get:
      tags:
      - Under a model's URL
      operationId: list_input_items_for_model
      summary: List the conversation that a stored response answered.
      description: The query may have `order` (`desc`, the default, or `asc`), `limit` (1 to 100, or else 20), and `after`, which is the last id of the page before.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ItemListReply'
        default:
          $ref: '#/components/responses/Error'
  /v1/embeddings:
    post:
      tags:
      - OpenAI
      operationId: create_embeddings
      summary: Give each text a vector of length 1. Texts that share words come out near each other.
      parameters:
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EmbeddingsReply'
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EmbeddingsRequest'
            examples:
              short:
                value:
                  input:
                  - the cat sat
                  - a cat ran
                  dimensions: 8
  /models/{name}/v1/embeddings:
    post:
      tags:
      - Under a model's URL
      operationId: create_embeddings_for_model
      summary: Give each text a vector of length 1. Texts that share words come out near each other.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EmbeddingsReply'
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EmbeddingsRequest'
            examples:
              short:
                value:
                  input:
                  - the cat sat
                  - a cat ran
                  dimensions: 8
  /tokenize:
    post:
      tags:
      - vLLM
      operationId: tokenize
      summary: Turn text into token ids.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TokenizeReply'
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TokenizeRequest'
            examples:
              toy:
                value:
                  model: toy
                  prompt: the cat
  /models/{name}/tokenize:
    post:
      tags:
      - Under a model's URL
      operationId: tokenize_for_model
      summary: Turn text into token ids.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TokenizeReply'
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TokenizeRequest'
            examples:
              toy:
                value:
                  model: toy
                  prompt: the cat
  /detokenize:
    post:
      tags:
      - vLLM
      operationId: detokenize
      summary: Turn token ids into text. `<s>` and `</s>` add none, unless they are all there is.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DetokenizeReply'
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/DetokenizeRequest'
            examples:
              toy:
                value:
                  model: toy
                  tokens:
                  - 3
                  - 5
  /models/{name}/detokenize:
    post:
      tags:
      - Under a model's URL
      operationId: detokenize_for_model
      summary: Turn token ids into text. `<s>` and `</s>` add none, unless they are all there is.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DetokenizeReply'
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/DetokenizeRequest'
            examples:
              toy:
                value:
                  model: toy
                  tokens:
                  - 3
                  - 5
  /models/{name}/tokenizer_info:
    get:
      tags:
      - Under a model's URL
      operationId: tokenizer_info_for_model
      summary: Name the special tokens.
      description: This exists only under a model's URL. lm-eval names no model when it tokenizes, so at the root it could score one model with another's ids.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TokenizerInfoReply'
        default:
          $ref: '#/components/responses/Error'
  /openai/models:
    get:
      tags:
      - Azure OpenAI
      operationId: list_openai_models_azure
      summary: List the names that can be asked for. The default is first, as load testers take that one.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelListReply'
        default:
          $ref: '#/components/responses/Error'
      security:
      - {}
      - apiKey: []
      - api-key: []
  /openai/v1/models:
    get:
      tags:
      - Azure OpenAI
      operationId: list_openai_models_azure_v1
      summary: List the names that can be asked for. The default is first, as load testers take that one.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelListReply'
        default:
          $ref: '#/components/responses/Error'
      security:
      - {}
      - apiKey: []
      - api-key: []
  /models/{name}/openai/models:
    get:
      tags:
      - Under a model's URL
      operationId: list_openai_models_azure_for_model
      summary: List the names that can be asked for. The default is first, as load testers take that one.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelListReply'
        default:
          $ref: '#/components/responses/Error'
      security:
      - {}
      - apiKey: []
      - api-key: []
  /models/{name}/openai/v1/models:
    get:
      tags:
      - Under a model's URL
      operationId: list_openai_models_azure_v1_for_model
      summary: List the names that can be asked for. The default is first, as load testers take that one.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelListReply'
        default:
          $ref: '#/components/responses/Error'
      security:
      - {}
      - apiKey: []
      - api-key: []
  /openai/models/{id}:
    get:
      tags:
      - Azure OpenAI
      operationId: show_openai_model_azure
      summary: Give one name's card.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelCard'
        default:
          $ref: '#/components/responses/Error'
      security:
      - {}
      - apiKey: []
      - api-key: []
  /openai/v1/models/{id}:
    get:
      tags:
      - Azure OpenAI
      operationId: show_openai_model_azure_v1
      summary: Give one name's card.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelCard'
        default:
          $ref: '#/components/responses/Error'
      security:
      - {}
      - apiKey: []
      - api-key: []
  /models/{name}/openai/models/{id}:
    get:
      tags:
      - Under a model's URL
      operationId: show_openai_model_azure_for_model
      summary: Give one name's card.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelCard'
        default:
          $ref: '#/components/responses/Error'
      security:
      - {}
      - apiKey: []
      - api-key: []
  /models/{name}/openai/v1/models/{id}:
    get:
      tags:
      - Under a model's URL
      operationId: show_openai_model_azure_v1_for_model
      summary: Give one name's card.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelCard'
        default:
          $ref: '#/components/responses/Error'
      security:
      - {}
      - apiKey: []
      - api-key: []
  /openai/deployments/{deployment}/completions:
    post:
      tags:
      - Azure OpenAI
      operationId: create_completion_azure_deployment
      summary: Continue one prompt or a batch of them.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: deployment
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompletionReply'
            text/event-stream: {}
        default:
          $ref: '#/components/responses/Error'
      security:
      - {}
      - apiKey: []
      - api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CompletionRequest'
            examples:
              scored:
                value:
                  model: toy
                  prompt: the cat
                  echo: true
                  logprobs: 2
                  seed: 0
  /openai/v1/completions:
    post:
      tags:
      - Azure OpenAI
      operationId: create_completion_azure_v1
      summary: Continue one prompt or a batch of them.
      parameters:
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompletionReply'
            text/event-stream: {}
        default:
          $ref: '#/components/responses/Error'
      security:
      - {}
      - apiKey: []
      - api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CompletionRequest'
            examples:
              scored:
                value:
                  model: toy
                  prompt: the cat
                  echo: true
                  logprobs: 2
                  seed: 0
  /models/{name}/openai/deployments/{deployment}/completions:
    post:
      tags:
      - Under a model's URL
      operationId: create_completion_azure_deployment_for_model
      summary: Continue one prompt or a batch of them.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: deployment
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompletionReply'
            text/event-stream: {}
        default:
          $ref: '#/components/responses/Error'
      security:
      - {}
      - apiKey: []
      - api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CompletionRequest'
            examples:
              scored:
                value:
                  model: toy
                  prompt: the cat
                  echo: true
                  logprobs: 2
                  seed: 0
  /models/{name}/openai/v1/completions:
    post:
      tags:
      - Under a model's URL
      operationId: create_completion_azure_v1_for_model
      summary: Continue one prompt or a batch of them.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompletionReply'
            text/event-stream: {}
        default:
          $ref: '#/components/responses/Error'
      security:
      - {}
      - apiKey: []
      - api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CompletionRequest'
            examples:
              scored:
                value:
                  model: toy
                  prompt: the cat
                  echo: true
                  logprobs: 2
                  seed: 0
  /openai/deployments/{deployment}/chat/completions:
    post:
      tags:
      - Azure OpenAI
      operationId: create_chat_completion_azure_deployment
      summary: Answer a conversation with a sentence, with JSON, or with a tool call.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: deployment
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ChatReply'
            text/event-stream: {}
        default:
          $ref: '#/components/responses/Error'
      security:
      - {}
      - apiKey: []
      - api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ChatRequest'
            examples:
              hello:
                value:
                  messages:
                  - role: user
                    content: Hello!
                  seed: 0
  /openai/v1/chat/completions:
    post:
      tags:
      - Azure OpenAI
      operationId: create_chat_completion_azure_v1
      summary: Answer a conversation with a sentence, with JSON, or with a tool call.
      parameters:
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ChatReply'
            text/event-stream: {}
        default:
          $ref: '#/components/responses/Error'
      security:
      - {}
      - apiKey: []
      - api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ChatRequest'
            examples:
              hello:
                value:
                  messages:
                  - role: user
                    content: Hello!
                  seed: 0
  /models/{name}/openai/deployments/{deployment}/chat/completions:
    post:
      tags:
      - Under a model's URL
      operationId: create_chat_completion_azure_deployment_for_model
      summary: Answer a conversation with a sentence, with JSON, or with a tool call.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: deployment
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ChatReply'
            text/event-stream: {}
        default:
          $ref: '#/components/responses/Error'
      security:
      - {}
      - apiKey: []
      - api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ChatRequest'
            examples:
              hello:
                value:
                  messages:
                  - role: user
                    content: Hello!
                  seed: 0
  /models/{name}/openai/v1/chat/completions:
    post:
      tags:
      - Under a model's URL
      operationId: create_chat_completion_azure_v1_for_model
      summary: Answer a conversation with a sentence, with JSON, or with a tool call.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ChatReply'
            text/event-stream: {}
        default:
          $ref: '#/components/responses/Error'
      security:
      - {}
      - apiKey: []
      - api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ChatRequest'
            examples:
              hello:
                value:
                  messages:
                  - role: user
                    content: Hello!
                  seed: 0
  /openai/responses:
    post:
      tags:
      - Azure OpenAI
      operationId: create_response_azure
      summary: Answer as chat does, in the Responses format, and store the response unless told not to.
      parameters:
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ResponseReply'
            text/event-stream: {}
        default:
          $ref: '#/components/responses/Error'
      security:
      - {}
      - apiKey: []
      - api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ResponseRequest'
            examples:
              hello:
                value:
                  input: Hello!
                  seed: 0
  /openai/v1/responses:
    post:
      tags:
      - Azure OpenAI
      operationId: create_response_azure_v1
      summary: Answer as chat does, in the Responses format, and store the response unless told not to.
      parameters:
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ResponseReply'
            text/event-stream: {}
        default:
          $ref: '#/components/responses/Error'
      security:
      - {}
      - apiKey: []
      - api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ResponseRequest'
            examples:
              hello:
                value:
                  input: Hello!
                  seed: 0
  /models/{name}/openai/responses:
    post:
      tags:
      - Under a model's URL
      operationId: create_response_azure_for_model
      summary: Answer as chat does, in the Responses format, and store the response unless told not to.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ResponseReply'
            text/event-stream: {}
        default:
          $ref: '#/components/responses/Error'
      security:
      - {}
      - apiKey: []
      - api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ResponseRequest'
            examples:
              hello:
                value:
                  input: Hello!
                  seed: 0
  /models/{name}/openai/v1/responses:
    post:
      tags:
      - Under a model's URL
      operationId: create_response_azure_v1_for_model
      summary: Answer as chat does, in the Responses format, and store the response unless told not to.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ResponseReply'
            text/event-stream: {}
        default:
          $ref: '#/components/responses/Error'
      security:
      - {}
      - apiKey: []
      - api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ResponseRequest'
            examples:
              hello:
                value:
                  input: Hello!
                  seed: 0
  /openai/responses/input_tokens:
    post:
      tags:
      - Azure OpenAI
      operationId: count_input_tokens_azure
      summary: Count the tokens that the same request would have as its input, before any truncation.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InputTokensReply'
        default:
          $ref: '#/components/responses/Error'
      security:
      - {}
      - apiKey: []
      - api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ResponseRequest'
            examples:
              hello:
                value:
                  input: Hello!
                  seed: 0
  /openai/v1/responses/input_tokens:
    post:
      tags:
      - Azure OpenAI
      operationId: count_input_tokens_azure_v1
      summary: Count the tokens that the same request would have as its input, before any truncation.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InputTokensReply'
        default:
          $ref: '#/components/responses/Error'
      security:
      - {}
      - apiKey: []
      - api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ResponseRequest'
            examples:
              hello:
                value:
                  input: Hello!
                  seed: 0
  /models/{name}/openai/responses/input_tokens:
    post:
      tags:
      - Under a model's URL
      operationId: count_input_tokens_azure_for_model
      summary: Count the tokens that the same request would have as its input, before any truncation.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InputTokensReply'
        default:
          $ref: '#/components/responses/Error'
      security:
      - {}
      - apiKey: []
      - api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ResponseRequest'
            examples:
              hello:
                value:
                  input: Hello!
                  seed: 0
  /models/{name}/openai/v1/responses/input_tokens:
    post:
      tags:
      - Under a model's URL
      operationId: count_input_tokens_azure_v1_for_model
      summary: Count the tokens that the same request would have as its input, before any truncation.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InputTokensReply'
        default:
          $ref: '#/components/responses/Error'
      security:
      - {}
      - apiKey: []
      - api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ResponseRequest'
            examples:
              hello:
                value:
                  input: Hello!
                  seed: 0
  /openai/responses/{id}:
    get:
      tags:
      - Azure OpenAI
      operationId: retrieve_response_azure
      summary: Give a stored response.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ResponseReply'
        default:
          $ref: '#/components/responses/Error'
      security:
      - {}
      - apiKey: []
      - api-key: []
    delete:
      tags:
      - Azure OpenAI
      operationId: delete_response_azure
      summary: Delete a stored response. Those that continue it keep their whole conversation.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DeletedReply'
        default:
          $ref: '#/components/responses/Error'
      security:
      - {}
      - apiKey: []
      - api-key: []
  /openai/v1/responses/{id}:
    get:
      tags:
      - Azure OpenAI
      operationId: retrieve_response_azure_v1
      summary: Give a stored response.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ResponseReply'
        default:
          $ref: '#/components/responses/Error'
      security:
      - {}
      - apiKey: []
      - api-key: []
    delete:
      tags:
      - Azure OpenAI
      operationId: delete_response_azure_v1
      summary: Delete a stored response. Those that continue it keep their whole conversation.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DeletedReply'
        default:
          $ref: '#/components/responses/Error'
      security:
      - {}
      - apiKey: []
      - api-key: []
  /models/{name}/openai/responses/{id}:
    get:
      tags:
      - Under a model's URL
      operationId: retrieve_response_azure_for_model
      summary: Give a stored response.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ResponseReply'
        default:
          $ref: '#/components/responses/Error'
      security:
      - {}
      - apiKey: []
      - api-key: []
    delete:
      tags:
      - Under a model's URL
      operationId: delete_response_azure_for_model
      summary: Delete a stored response. Those that continue it keep their whole conversation.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DeletedReply'
        default:
          $ref: '#/components/responses/Error'
      security:
      - {}
      - apiKey: []
      - api-key: []
  /models/{name}/openai/v1/responses/{id}:
    get:
      tags:
      - Under a model's URL
      operationId: retrieve_response_azure_v1_for_model
      summary: Give a stored response.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ResponseReply'
        default:
          $ref: '#/components/responses/Error'
      security:
      - {}
      - apiKey: []
      - api-key: []
    delete:
      tags:
      - Under a model's URL
      operationId: delete_response_azure_v1_for_model
      summary: Delete a stored response. Those that continue it keep their whole conversation.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DeletedReply'
        default:
          $ref: '#/components/responses/Error'
      security:
      - {}
      - apiKey: []
      - api-key: []
  /openai/responses/{id}/input_items:
    get:
      tags:
      - Azure OpenAI
      operationId: list_input_items_azure
      summary: List the conversation that a stored response answered.
      description: The query may have `order` (`desc`, the default, or `asc`), `limit` (1 to 100, or else 20), and `after`, which is the last id of the page before.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ItemListReply'
        default:
          $ref: '#/components/responses/Error'
      security:
      - {}
      - apiKey: []
      - api-key: []
  /openai/v1/responses/{id}/input_items:
    get:
      tags:
      - Azure OpenAI
      operationId: list_input_items_azure_v1
      summary: List the conversation that a stored response answered.
      description: The query may have `order` (`desc`, the default, or `asc`), `limit` (1 to 100, or else 20), and `after`, which is the last id of the page before.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ItemListReply'
        default:
          $ref: '#/components/responses/Error'
      security:
      - {}
      - apiKey: []
      - api-key: []
  /models/{name}/openai/responses/{id}/input_items:
    get:
      tags:
      - Under a model's URL
      operationId: list_input_items_azure_for_model
      summary: List the conversation that a stored response answered.
      description: The query may have `order` (`desc`, the default, or `asc`), `limit` (1 to 100, or else 20), and `after`, which is the last id of the page before.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ItemListReply'
        default:
          $ref: '#/components/responses/Error'
      security:
      - {}
      - apiKey: []
      - api-key: []
  /models/{name}/openai/v1/responses/{id}/input_items:
    get:
      tags:
      - Under a model's URL
      operationId: list_input_items_azure_v1_for_model
      summary: List the conversation that a stored response answered.
      description: The query may have `order` (`desc`, the default, or `asc`), `limit` (1 to 100, or else 20), and `after`, which is the last id of the page before.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ItemListReply'
        default:
          $ref: '#/components/responses/Error'
      security:
      - {}
      - apiKey: []
      - api-key: []
  /openai/deployments/{deployment}/embeddings:
    post:
      tags:
      - Azure OpenAI
      operationId: create_embeddings_azure_deployment
      summary: Give each text a vector of length 1. Texts that share words come out near each other.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: deployment
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EmbeddingsReply'
        default:
          $ref: '#/components/responses/Error'
      security:
      - {}
      - apiKey: []
      - api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EmbeddingsRequest'
            examples:
              short:
                value:
                  input:
                  - the cat sat
                  - a cat ran
                  dimensions: 8
  /openai/v1/embeddings:
    post:
      tags:
      - Azure OpenAI
      operationId: create_embeddings_azure_v1
      summary: Give each text a vector of length 1. Texts that share words come out near each other.
      parameters:
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EmbeddingsReply'
        default:
          $ref: '#/components/responses/Error'
      security:
      - {}
      - apiKey: []
      - api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EmbeddingsRequest'
            examples:
              short:
                value:
                  input:
                  - the cat sat
                  - a cat ran
                  dimensions: 8
  /models/{name}/openai/deployments/{deployment}/embeddings:
    post:
      tags:
      - Under a model's URL
      operationId: create_embeddings_azure_deployment_for_model
      summary: Give each text a vector of length 1. Texts that share words come out near each other.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: deployment
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EmbeddingsReply'
        default:
          $ref: '#/components/responses/Error'
      security:
      - {}
      - apiKey: []
      - api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EmbeddingsRequest'
            examples:
              short:
                value:
                  input:
                  - the cat sat
                  - a cat ran
                  dimensions: 8
  /models/{name}/openai/v1/embeddings:
    post:
      tags:
      - Under a model's URL
      operationId: create_embeddings_azure_v1_for_model
      summary: Give each text a vector of length 1. Texts that share words come out near each other.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EmbeddingsReply'
        default:
          $ref: '#/components/responses/Error'
      security:
      - {}
      - apiKey: []
      - api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EmbeddingsRequest'
            examples:
              short:
                value:
                  input:
                  - the cat sat
                  - a cat ran
                  dimensions: 8
  /api/chat:
    post:
      tags:
      - Ollama
      operationId: ollama_chat
      summary: Answer a conversation with a sentence, with JSON, or with a tool call.
      parameters:
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OllamaChatReply'
            application/x-ndjson: {}
        default:
          $ref: '#/components/responses/OllamaError'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/OllamaChatRequest'
            examples:
              hello:
                value:
                  model: assistant
                  messages:
                  - role: user
                    content: Hello!
                  stream: false
                  options:
                    seed: 0
  /models/{name}/api/chat:
    post:
      tags:
      - Under a model's URL
      operationId: ollama_chat_for_model
      summary: Answer a conversation with a sentence, with JSON, or with a tool call.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OllamaChatReply'
            application/x-ndjson: {}
        default:
          $ref: '#/components/responses/OllamaError'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/OllamaChatRequest'
            examples:
              hello:
                value:
                  model: assistant
                  messages:
                  - role: user
                    content: Hello!
                  stream: false
                  options:
                    seed: 0
  /api/generate:
    post:
      tags:
      - Ollama
      operationId: ollama_generate
      summary: Answer one message, or continue a raw prompt.
      parameters:
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OllamaGenerateReply'
            application/x-ndjson: {}
        default:
          $ref: '#/components/responses/OllamaError'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/OllamaGenerateRequest'
            examples:
              hello:
                value:
                  model: assistant
                  prompt: Hello!
                  stream: false
                  options:
                    seed: 0
  /models/{name}/api/generate:
    post:
      tags:
      - Under a model's URL
      operationId: ollama_generate_for_model
      summary: Answer one message, or continue a raw prompt.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OllamaGenerateReply'
            application/x-ndjson: {}
        default:
          $ref: '#/components/responses/OllamaError'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/OllamaGenerateRequest'
            examples:
              hello:
                value:
                  model: assistant
                  prompt: Hello!
                  stream: false
                  options:
                    seed: 0
  /api/embed:
    post:
      tags:
      - Ollama
      operationId: ollama_embed
      summary: Give each text a vector of length 1. Texts that share words come out near each other.
      parameters:
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EmbedReply'
        default:
          $ref: '#/components/responses/OllamaError'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EmbedRequest'
            examples:
              short:
                value:
                  model: assistant
                  input:
                  - the cat sat
                  dimensions: 8
  /models/{name}/api/embed:
    post:
      tags:
      - Under a model's URL
      operationId: ollama_embed_for_model
      summary: Give each text a vector of length 1. Texts that share words come out near each other.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EmbedReply'
        default:
          $ref: '#/components/responses/OllamaError'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EmbedRequest'
            examples:
              short:
                value:
                  model: assistant
                  input:
                  - the cat sat
                  dimensions: 8
  /api/embeddings:
    post:
      tags:
      - Ollama
      operationId: ollama_embeddings
      summary: Give one text's vector, as /api/embed does.
      parameters:
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OneEmbeddingReply'
        default:
          $ref: '#/components/responses/OllamaError'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/OneEmbeddingRequest'
            examples:
              one:
                value:
                  model: assistant
                  prompt: Tea is hot.
  /models/{name}/api/embeddings:
    post:
      tags:
      - Under a model's URL
      operationId: ollama_embeddings_for_model
      summary: Give one text's vector, as /api/embed does.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OneEmbeddingReply'
        default:
          $ref: '#/components/responses/OllamaError'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/OneEmbeddingRequest'
            examples:
              one:
                value:
                  model: assistant
                  prompt: Tea is hot.
  /api/version:
    get:
      tags:
      - Ollama
      operationId: ollama_version
      summary: Say which version of Ollama's API this is.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/VersionReply'
        default:
          $ref: '#/components/responses/OllamaError'
  /models/{name}/api/version:
    get:
      tags:
      - Under a model's URL
      operationId: ollama_version_for_model
      summary: Say which version of Ollama's API this is.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/VersionReply'
        default:
          $ref: '#/components/responses/OllamaError'
  /api/tags:
    get:
      tags:
      - Ollama
      operationId: ollama_tags
      summary: List the names that can be asked for.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TagsReply'
        default:
          $ref: '#/components/responses/OllamaError'
  /models/{name}/api/tags:
    get:
      tags:
      - Under a model's URL
      operationId: ollama_tags_for_model
      summary: List the names that can be asked for.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TagsReply'
        default:
          $ref: '#/components/responses/OllamaError'
  /api/ps:
    get:
      tags:
      - Ollama
      operationId: ollama_ps
      summary: List the models that are loaded, which they stay.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TagsReply'
        default:
          $ref: '#/components/responses/OllamaError'
  /models/{name}/api/ps:
    get:
      tags:
      - Under a model's URL
      operationId: ollama_ps_for_model
      summary: List the models that are loaded, which they stay.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TagsReply'
        default:
          $ref: '#/components/responses/OllamaError'
  /api/show:
    post:
      tags:
      - Ollama
      operationId: ollama_show
      summary: Describe one model.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ShowReply'
        default:
          $ref: '#/components/responses/OllamaError'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ShowRequest'
            examples:
              assistant:
                value:
                  model: assistant
  /models/{name}/api/show:
    post:
      tags:
      - Under a model's URL
      operationId: ollama_show_for_model
      summary: Describe one model.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ShowReply'
        default:
          $ref: '#/components/responses/OllamaError'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ShowRequest'
            examples:
              assistant:
                value:
                  model: assistant
  /api/pull:
    post:
      tags:
      - Ollama
      operationId: ollama_pull
      summary: Succeed if the model is served, as many programs pull one first. Nothing is downloaded.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PullReply'
        default:
          $ref: '#/components/responses/OllamaError'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ShowRequest'
            examples:
              toy:
                value:
                  model: toy
  /models/{name}/api/pull:
    post:
      tags:
      - Under a model's URL
      operationId: ollama_pull_for_model
      summary: Succeed if the model is served, as many programs pull one first. Nothing is downloaded.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PullReply'
        default:
          $ref: '#/components/responses/OllamaError'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ShowRequest'
            examples:
              toy:
                value:
                  model: toy
  /health:
    get:
      tags:
      - Operation
      operationId: health
      summary: Say that the server, or the model in the URL, is ready. No API key is needed.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/HealthReply'
        default:
          $ref: '#/components/responses/Error'
  /models/{name}/health:
    get:
      tags:
      - Under a model's URL
      operationId: health_for_model
      summary: Say that the server, or the model in the URL, is ready. No API key is needed.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/HealthReply'
        default:
          $ref: '#/components/responses/Error'
  /metrics:
    get:
      tags:
      - Operation
      operationId: metrics
      summary: Give Prometheus metrics under vLLM's names, and failures by status, over all workers.
      responses:
        '200':
          description: Success.
          content:
            text/plain: {}
        default:
          $ref: '#/components/responses/Error'
  /openapi.yaml:
    get:
      tags:
      - Operation
      operationId: openapi
      summary: Give this document.
      responses:
        '200':
          description: Success.
          content:
            application/yaml: {}
        default:
          $ref: '#/components/responses/Error'
  /testing/scenario:
    put:
      tags:
      - Only with --testing
      operationId: set_scenario
      summary: Lay a scenario over the one that the server started with, and start its counts again.
      description: Like every route, this also works below /scopes/ID/, for that scope alone.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ScenarioReply'
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ScenarioRequest'
            examples:
              ping:
                value:
                  scenario:
                    rules:
                    - match:
                        contains: ping
                      reply: pong
  /testing/requests:
    get:
      tags:
      - Only with --testing
      operationId: list_requests
      summary: List the latest requests and their replies, without any keys.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RequestsReply'
        default:
          $ref: '#/components/responses/Error'
  /testing/verify:
    post:
      tags:
      - Only with --testing
      operationId: verify
      summary: List the unused rules, unmatched requests and bad scripted calls. Each is listed once.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ProblemsReply'
        default:
          $ref: '#/components/responses/Error'
  /testing:
    delete:
      tags:
      - Only with --testing
      operationId: reset
      summary: Go back to the scenario that the server started with, and forget all requests.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DoneReply'
        default:
          $ref: '#/components/responses/Error'
  /testing/functions/{id}:
    get:
      tags:
      - Only with --testing
      operationId: wait_for_call
      summary: 'Wait a few seconds for a request whose answer is `{"function": NUMBER}`.'
      description: The id is the scenario's. Once that has been replaced, this is a 404.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CallsReply'
        default:
          $ref: '#/components/responses/Error'
    post:
      tags:
      - Only with --testing
      operationId: answer_call
      summary: Give the answer that a request is waiting for.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DoneReply'
        default:
          $ref: '#/components/responses/Error'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AnswerRequest'
            examples: {}
  /v1/messages:
    post:
      tags:
      - Anthropic
      operationId: create_message
      summary: Answer a conversation with a sentence, with JSON, or with a tool call.
      parameters:
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/MessageReply'
            text/event-stream: {}
        default:
          $ref: '#/components/responses/AnthropicError'
      security:
      - {}
      - apiKey: []
      - x-api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/MessagesRequest'
            examples:
              hello:
                value:
                  model: assistant
                  messages:
                  - role: user
                    content: Hello!
                  max_tokens: 100
                  seed: 0
  /models/{name}/v1/messages:
    post:
      tags:
      - Under a model's URL
      operationId: create_message_for_model
      summary: Answer a conversation with a sentence, with JSON, or with a tool call.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/MessageReply'
            text/event-stream: {}
        default:
          $ref: '#/components/responses/AnthropicError'
      security:
      - {}
      - apiKey: []
      - x-api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/MessagesRequest'
            examples:
              hello:
                value:
                  model: assistant
                  messages:
                  - role: user
                    content: Hello!
                  max_tokens: 100
                  seed: 0
  /v1/messages/count_tokens:
    post:
      tags:
      - Anthropic
      operationId: count_message_tokens
      summary: Count a conversation's tokens as /v1/messages does, even if it is too long for the model.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CountTokensReply'
        default:
          $ref: '#/components/responses/AnthropicError'
      security:
      - {}
      - apiKey: []
      - x-api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CountTokensRequest'
            examples:
              hello:
                value:
                  model: assistant
                  messages:
                  - role: user
                    content: Hello!
  /models/{name}/v1/messages/count_tokens:
    post:
      tags:
      - Under a model's URL
      operationId: count_message_tokens_for_model
      summary: Count a conversation's tokens as /v1/messages does, even if it is too long for the model.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CountTokensReply'
        default:
          $ref: '#/components/responses/AnthropicError'
      security:
      - {}
      - apiKey: []
      - x-api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CountTokensRequest'
            examples:
              hello:
                value:
                  model: assistant
                  messages:
                  - role: user
                    content: Hello!
  /v1beta/models/{id}:generateContent:
    post:
      tags:
      - Gemini
      operationId: generate_content
      summary: Answer a conversation with a sentence, with JSON, or with a function call.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/GenerateContentReply'
        default:
          $ref: '#/components/responses/GeminiError'
      security:
      - {}
      - apiKey: []
      - x-goog-api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/GenerateContentRequest'
            examples:
              hello:
                value:
                  contents:
                  - role: user
                    parts:
                    - text: Hello!
  /models/{name}/v1beta/models/{id}:generateContent:
    post:
      tags:
      - Under a model's URL
      operationId: generate_content_for_model
      summary: Answer a conversation with a sentence, with JSON, or with a function call.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/GenerateContentReply'
        default:
          $ref: '#/components/responses/GeminiError'
      security:
      - {}
      - apiKey: []
      - x-goog-api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/GenerateContentRequest'
            examples:
              hello:
                value:
                  contents:
                  - role: user
                    parts:
                    - text: Hello!
  /v1beta/models/{id}:streamGenerateContent:
    post:
      tags:
      - Gemini
      operationId: stream_generate_content
      summary: 'Send that answer in chunks: as server-sent events with `?alt=sse`, or else as an array.'
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            text/event-stream: {}
            application/json: {}
        default:
          $ref: '#/components/responses/GeminiError'
      security:
      - {}
      - apiKey: []
      - x-goog-api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/GenerateContentRequest'
            examples:
              hello:
                value:
                  contents:
                  - role: user
                    parts:
                    - text: Hello!
  /models/{name}/v1beta/models/{id}:streamGenerateContent:
    post:
      tags:
      - Under a model's URL
      operationId: stream_generate_content_for_model
      summary: 'Send that answer in chunks: as server-sent events with `?alt=sse`, or else as an array.'
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            text/event-stream: {}
            application/json: {}
        default:
          $ref: '#/components/responses/GeminiError'
      security:
      - {}
      - apiKey: []
      - x-goog-api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/GenerateContentRequest'
            examples:
              hello:
                value:
                  contents:
                  - role: user
                    parts:
                    - text: Hello!
  /v1beta/models/{id}:countTokens:
    post:
      tags:
      - Gemini
      operationId: count_content_tokens
      summary: Count the tokens of `contents`, or of a whole `generateContentRequest`.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TotalTokensReply'
        default:
          $ref: '#/components/responses/GeminiError'
      security:
      - {}
      - apiKey: []
      - x-goog-api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/GenerateContentRequest'
            examples:
              hello:
                value:
                  contents:
                  - role: user
                    parts:
                    - text: Hello!
  /models/{name}/v1beta/models/{id}:countTokens:
    post:
      tags:
      - Under a model's URL
      operationId: count_content_tokens_for_model
      summary: Count the tokens of `contents`, or of a whole `generateContentRequest`.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TotalTokensReply'
        default:
          $ref: '#/components/responses/GeminiError'
      security:
      - {}
      - apiKey: []
      - x-goog-api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/GenerateContentRequest'
            examples:
              hello:
                value:
                  contents:
                  - role: user
                    parts:
                    - text: Hello!
  /v1beta/models/{id}:embedContent:
    post:
      tags:
      - Gemini
      operationId: embed_content
      summary: Give a text a vector of length 1, with `outputDimensionality` numbers.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EmbedContentReply'
        default:
          $ref: '#/components/responses/GeminiError'
      security:
      - {}
      - apiKey: []
      - x-goog-api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EmbedContentRequest'
            examples:
              tea:
                value:
                  content:
                    parts:
                    - text: Tea is hot.
                  outputDimensionality: 8
  /models/{name}/v1beta/models/{id}:embedContent:
    post:
      tags:
      - Under a model's URL
      operationId: embed_content_for_model
      summary: Give a text a vector of length 1, with `outputDimensionality` numbers.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EmbedContentReply'
        default:
          $ref: '#/components/responses/GeminiError'
      security:
      - {}
      - apiKey: []
      - x-goog-api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EmbedContentRequest'
            examples:
              tea:
                value:
                  content:
                    parts:
                    - text: Tea is hot.
                  outputDimensionality: 8
  /v1beta/models/{id}:batchEmbedContents:
    post:
      tags:
      - Gemini
      operationId: batch_embed_contents
      summary: Give each text a vector. Texts that share words come out near each other.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/BatchEmbedReply'
        default:
          $ref: '#/components/responses/GeminiError'
      security:
      - {}
      - apiKey: []
      - x-goog-api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/BatchEmbedRequest'
            examples:
              tea:
                value:
                  requests:
                  - content:
                      parts:
                      - text: Tea is hot.
                    outputDimensionality: 8
  /models/{name}/v1beta/models/{id}:batchEmbedContents:
    post:
      tags:
      - Under a model's URL
      operationId: batch_embed_contents_for_model
      summary: Give each text a vector. Texts that share words come out near each other.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/BatchEmbedReply'
        default:
          $ref: '#/components/responses/GeminiError'
      security:
      - {}
      - apiKey: []
      - x-goog-api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/BatchEmbedRequest'
            examples:
              tea:
                value:
                  requests:
                  - content:
                      parts:
                      - text: Tea is hot.
                    outputDimensionality: 8
  /v1beta/models:
    get:
      tags:
      - Gemini
      operationId: list_gemini_models
      summary: List the names that can be asked for, all on one page.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/GeminiModelsReply'
        default:
          $ref: '#/components/responses/GeminiError'
      security:
      - {}
      - apiKey: []
      - x-goog-api-key: []
  /models/{name}/v1beta/models:
    get:
      tags:
      - Under a model's URL
      operationId: list_gemini_models_for_model
      summary: List the names that can be asked for, all on one page.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/GeminiModelsReply'
        default:
          $ref: '#/components/responses/GeminiError'
      security:
      - {}
      - apiKey: []
      - x-goog-api-key: []
  /v1beta/models/{id}:
    get:
      tags:
      - Gemini
      operationId: show_gemini_model
      summary: Describe one name.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/GeminiModel'
        default:
          $ref: '#/components/responses/GeminiError'
      security:
      - {}
      - apiKey: []
      - x-goog-api-key: []
  /models/{name}/v1beta/models/{id}:
    get:
      tags:
      - Under a model's URL
      operationId: show_gemini_model_for_model
      summary: Describe one name.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/GeminiModel'
        default:
          $ref: '#/components/responses/GeminiError'
      security:
      - {}
      - apiKey: []
      - x-goog-api-key: []
  /v1/models/{id}:generateContent:
    post:
      tags:
      - Gemini
      operationId: generate_content_v1
      summary: Answer a conversation with a sentence, with JSON, or with a function call.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/GenerateContentReply'
        default:
          $ref: '#/components/responses/GeminiError'
      security:
      - {}
      - apiKey: []
      - x-goog-api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/GenerateContentRequest'
            examples:
              hello:
                value:
                  contents:
                  - role: user
                    parts:
                    - text: Hello!
  /models/{name}/v1/models/{id}:generateContent:
    post:
      tags:
      - Under a model's URL
      operationId: generate_content_v1_for_model
      summary: Answer a conversation with a sentence, with JSON, or with a function call.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/GenerateContentReply'
        default:
          $ref: '#/components/responses/GeminiError'
      security:
      - {}
      - apiKey: []
      - x-goog-api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/GenerateContentRequest'
            examples:
              hello:
                value:
                  contents:
                  - role: user
                    parts:
                    - text: Hello!
  /v1/models/{id}:streamGenerateContent:
    post:
      tags:
      - Gemini
      operationId: stream_generate_content_v1
      summary: 'Send that answer in chunks: as server-sent events with `?alt=sse`, or else as an array.'
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            text/event-stream: {}
            application/json: {}
        default:
          $ref: '#/components/responses/GeminiError'
      security:
      - {}
      - apiKey: []
      - x-goog-api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/GenerateContentRequest'
            examples:
              hello:
                value:
                  contents:
                  - role: user
                    parts:
                    - text: Hello!
  /models/{name}/v1/models/{id}:streamGenerateContent:
    post:
      tags:
      - Under a model's URL
      operationId: stream_generate_content_v1_for_model
      summary: 'Send that answer in chunks: as server-sent events with `?alt=sse`, or else as an array.'
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            text/event-stream: {}
            application/json: {}
        default:
          $ref: '#/components/responses/GeminiError'
      security:
      - {}
      - apiKey: []
      - x-goog-api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/GenerateContentRequest'
            examples:
              hello:
                value:
                  contents:
                  - role: user
                    parts:
                    - text: Hello!
  /v1/models/{id}:countTokens:
    post:
      tags:
      - Gemini
      operationId: count_content_tokens_v1
      summary: Count the tokens of `contents`, or of a whole `generateContentRequest`.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TotalTokensReply'
        default:
          $ref: '#/components/responses/GeminiError'
      security:
      - {}
      - apiKey: []
      - x-goog-api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/GenerateContentRequest'
            examples:
              hello:
                value:
                  contents:
                  - role: user
                    parts:
                    - text: Hello!
  /models/{name}/v1/models/{id}:countTokens:
    post:
      tags:
      - Under a model's URL
      operationId: count_content_tokens_v1_for_model
      summary: Count the tokens of `contents`, or of a whole `generateContentRequest`.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TotalTokensReply'
        default:
          $ref: '#/components/responses/GeminiError'
      security:
      - {}
      - apiKey: []
      - x-goog-api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/GenerateContentRequest'
            examples:
              hello:
                value:
                  contents:
                  - role: user
                    parts:
                    - text: Hello!
  /v1/models/{id}:embedContent:
    post:
      tags:
      - Gemini
      operationId: embed_content_v1
      summary: Give a text a vector of length 1, with `outputDimensionality` numbers.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EmbedContentReply'
        default:
          $ref: '#/components/responses/GeminiError'
      security:
      - {}
      - apiKey: []
      - x-goog-api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EmbedContentRequest'
            examples:
              tea:
                value:
                  content:
                    parts:
                    - text: Tea is hot.
                  outputDimensionality: 8
  /models/{name}/v1/models/{id}:embedContent:
    post:
      tags:
      - Under a model's URL
      operationId: embed_content_v1_for_model
      summary: Give a text a vector of length 1, with `outputDimensionality` numbers.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EmbedContentReply'
        default:
          $ref: '#/components/responses/GeminiError'
      security:
      - {}
      - apiKey: []
      - x-goog-api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EmbedContentRequest'
            examples:
              tea:
                value:
                  content:
                    parts:
                    - text: Tea is hot.
                  outputDimensionality: 8
  /v1/models/{id}:batchEmbedContents:
    post:
      tags:
      - Gemini
      operationId: batch_embed_contents_v1
      summary: Give each text a vector. Texts that share words come out near each other.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/BatchEmbedReply'
        default:
          $ref: '#/components/responses/GeminiError'
      security:
      - {}
      - apiKey: []
      - x-goog-api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/BatchEmbedRequest'
            examples:
              tea:
                value:
                  requests:
                  - content:
                      parts:
                      - text: Tea is hot.
                    outputDimensionality: 8
  /models/{name}/v1/models/{id}:batchEmbedContents:
    post:
      tags:
      - Under a model's URL
      operationId: batch_embed_contents_v1_for_model
      summary: Give each text a vector. Texts that share words come out near each other.
      parameters:
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: name
      - in: path
        required: true
        schema:
          type: string
        example: assistant
        name: id
      - name: X-Nextword-Fault
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Ttft-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      - name: X-Nextword-Itl-Ms
        in: header
        schema:
          type: string
        description: For this request alone. Only with --testing or a scenario.
      responses:
        '200':
          description: Success.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/BatchEmbedReply'
        default:
          $ref: '#/components/responses/GeminiError'
      security:
      - {}
      - apiKey: []
      - x-goog-api-key: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/BatchEmbedRequest'
            examples:
              tea:
                value:
                  requests:
                  - content:
                      parts:
                      - text: Tea is hot.
                    outputDimensionality: 8
openapi: 3.1.0
components:
  schemas:
    Error:
      type: object
      properties:
        message:
          type: string
          description: What to change.
        type:
          type: string
        code:
          type: string
        param:
          anyOf:
          - type: string
          - type: 'null'
        details:
          type: array
          items:
            type: object
          description: Each finding, if there are several.
      required:
      - message
      - type
      - code
      - param
      additionalProperties: true
    ErrorReply:
      type: object
      properties:
        error:
          $ref: '#/components/schemas/Error'
      required:
      - error
      additionalProperties: true
    AnthropicErrorDetail:
      type: object
      properties:
        type:
          type: string
        message:
          type: string
          description: What to change.
        details:
          type: object
          description: With an `error_code`, or our `advice`.
      required:
      - type
      - message
      additionalProperties: true
    AnthropicErrorReply:
      type: object
      properties:
        type:
          enum:
          - error
        error:
          $ref: '#/components/schemas/AnthropicErrorDetail'
        request_id:
          type: string
      required:
      - type
      - error
      - request_id
      additionalProperties: true
    GeminiErrorReply:
      type: object
      properties:
        error:
          type: object
          description: '`code`, `message`, `status` and sometimes `details`.'
      required:
      - error
      additionalProperties: true
    OllamaErrorReply:
      type: object
      properties:
        error:
          type: string
          description: What to change.
      required:
      - error
      additionalProperties: true
    UsageReply:
      type: object
      properties:
        prompt_tokens:
          type: integer
        completion_tokens:
          type: integer
          description: Steps of the loop, so a drawn `</s>` counts.
        total_tokens:
          type: integer
      required:
      - prompt_tokens
      - completion_tokens
      - total_tokens
      additionalProperties: true
    TraceEntry:
      type: object
      properties:
        step:
          type: integer
          description: Counted from 0.
        context:
          type: array
          items:
            type: string
          description: What the model looked at.
        distribution:
          type: array
          items:
            type: array
            items:
              anyOf:
              - type: string
              - type: number
            minItems: 2
            maxItems: 2
          description: The likeliest 20 and the chosen, in order.
        logits:
          type: array
          items:
            type: array
            items:
              anyOf:
              - type: string
              - type: number
            minItems: 2
            maxItems: 2
          description: Of the same tokens, from a network.
        slices:
          type: array
          items:
            type: array
            items:
              anyOf:
              - type: string
              - type: number
              - type: number
            minItems: 3
            maxItems: 3
          description: '[token, start, end] after every filter. `u` lies in one.'
        candidates:
          type: integer
          description: How many tokens the model could have drawn.
        kept:
          type: integer
          description: How many of those the filters kept.
        cut:
          type: number
          description: The model's probability of the rest, if any were cut.
        u:
          anyOf:
          - type: number
          - type: 'null'
          description: The draw; null for scripted text.
        token:
          type: string
        rank:
          anyOf:
          - type: integer
          - type: 'null'
          description: 1 if it is the model's likeliest, and so on.
        logprob:
          type:
          - number
          - 'null'
      required:
      - step
      - context
      - distribution
      - slices
      - candidates
      - kept
      - u
      - token
      - rank
      - logprob
      additionalProperties: true
    GenerateReply:
      type: object
      properties:
        model:
          type: string
        text:
          type: string
          description: The continuation, with the space that joins it to the prompt.
        tokens:
          type: array
          items:
            type: string
          description: One for each step, a drawn `</s>` included.
        token_ids:
          type: array
          items:
            type: integer
        logprobs:
          type: array
          items:
            anyOf:
            - type: number
            - type: 'null'
          description: The model's own, before any filter.
        logprob:
          anyOf:
          - type: number
          - type: 'null'
          description: Their sum.
        finish_reason:
          enum:
          - stop
          - length
        seed:
          type: integer
          description: Send it again to get the same text.
        usage:
          $ref: '#/components/schemas/UsageReply'
        trace:
          type: array
          items:
            $ref: '#/components/schemas/TraceEntry'
      required:
      - model
      - text
      - tokens
      - token_ids
      - logprobs
      - logprob
      - finish_reason
      - seed
      - usage
      additionalProperties: true
    GenerateRequest:
      type: object
      properties:
        model:
          type:
          - string
          - 'null'
          maxLength: 256
          description: A name from /models. The default is `toy`.
        table:
          description: A bigram table or ARPA text, in place of `model`. It is validated first.
          anyOf:
          - type: object
            properties:
              <tokenizer>:
                type: string
            additionalProperties:
              anyOf:
              - type: object
                additionalProperties:
                  type: number
              - type: array
                items:
                  type: array
                  items:
                    type:
                    - string
                    - number
                  minItems: 2
                  maxItems: 2
          - type: string
          - type: 'null'
        prompt:
          type:
          - string
          - 'null'
          default: ''
          description: The text to continue.
        messages:
          description: A conversation to answer, in place of `prompt`.
          anyOf:
          - type: array
            items:
              type: object
              properties:
                role:
                  enum:
                  - system
                  - user
                  - assistant
                content:
                  type: string
              required:
              - role
              - content
            minItems: 1
          - type: 'null'
        temperature:
          type:
          - number
          - 'null'
          default: 1.0
          minimum: 0.0
          description: Below 1 sharpens the distribution, above flattens it; 0 is greedy.
        top_k:
          type:
          - integer
          - 'null'
          default: 0
          minimum: -1
          description: Keep the k likeliest tokens; 0 or -1 keeps all.
        min_p:
          type:
          - number
          - 'null'
          default: 0.0
          minimum: 0.0
          maximum: 1.0
          description: Keep the tokens with this share of the likeliest's chance.
        top_p:
          type:
          - number
          - 'null'
          default: 1.0
          minimum: 0.0
          maximum: 1.0
          description: Keep the fewest tokens that add up to this share.
        seed:
          type:
          - integer
          - 'null'
          minimum: -9223372036854775808
          maximum: 18446744073709551615
          description: Fixes the draws. A negative one is taken modulo 2**64.
        stop:
          description: Cut the text before any of these.
          anyOf:
          - type: string
          - type: array
            items:
              type: string
          - type: 'null'
        min_tokens:
          type:
          - integer
          - 'null'
          default: 0
          minimum: 0
          description: The reply cannot end until this many are out.
        ignore_eos:
          type:
          - boolean
          - 'null'
          default: false
          description: Go on after a stop token, to the token limit.
        frequency_penalty:
          type:
          - number
          - 'null'
          default: 0.0
          minimum: -2.0
          maximum: 2.0
          description: Off a token's logit, for each use.
        presence_penalty:
          type:
          - number
          - 'null'
          default: 0.0
          minimum: -2.0
          maximum: 2.0
          description: Off a token's logit, once it is used.
        repetition_penalty:
          type:
          - number
          - 'null'
          default: 1.0
          minimum: 0.01
          maximum: 100.0
          description: Scales a used token's logit.
        cache_salt:
          type:
          - string
          - 'null'
          maxLength: 256
          description: Only requests with the same salt share a prefix cache.
        stream:
          type:
          - boolean
          - 'null'
          default: false
          description: Send server-sent events as the tokens are made.
        max_tokens:
          type:
          - integer
          - 'null'
          default: 20
          minimum: 0
          description: The most steps to take. A transformer that answers `messages` takes up to 512.
        decoding:
          type:
          - string
          - 'null'
          default: sample
          enum:
          - sample
          - greedy
          - 
          description: Draw a token, or take the likeliest.
        trace:
          type:
          - boolean
          - 'null'
          default: false
          description: Show each step's distribution and draw.
      additionalProperties: false
    Impossible:
      type: object
      properties:
        step:
          type: integer
        context:
          type: array
          items:
            type: string
        token:
          type: string
        message:
          type: string
          description: Why, and what would help.
      required:
      - step
      - context
      - token
      - message
      additionalProperties: true
    Word:
      type: object
      properties:
        word:
          type: string
        start:
          type: integer
          description: In characters (code points) of the text as sent.
        end:
          type: integer
        logprob:
          type:
          - number
          - 'null'
        unknown:
          type: boolean
          description: Some of it is outside the vocabulary, and was scored as `<unk>`.
        logprob_corrected:
          type:
          - number
          - 'null'
      required:
      - word
      - start
      - end
      - logprob
      - unknown
      additionalProperties: true
    ScoreReply:
      type: object
      properties:
        logprob:
          type:
          - number
          - 'null'
        perplexity:
          anyOf:
          - type: number
          - type: 'null'
          description: Over all tokens but the start token.
        perplexity_without_unknown:
          anyOf:
          - type: number
          - type: 'null'
        bits_per_token:
          anyOf:
          - type: number
          - type: 'null'
        bits_per_byte:
          anyOf:
          - type: number
          - type: 'null'
          description: Over the text's UTF-8. It compares any two models.
        token_count:
          type: integer
        unknown_count:
          type: integer
        tokens:
          type: array
          items:
            type: string
        logprobs:
          type: array
          items:
            type:
            - number
            - 'null'
        probability:
          type: number
          description: Rounds to 0 for a long text.
        unknown:
          type: array
          items:
            type: string
          description: The words outside the vocabulary.
        impossible:
          anyOf:
          - $ref: '#/components/schemas/Impossible'
          - type: 'null'
          description: The first step of probability 0.
        words:
          type: array
          items:
            $ref: '#/components/schemas/Word'
        model:
          type: string
      required:
      - logprob
      - perplexity
      - perplexity_without_unknown
      - bits_per_token
      - bits_per_byte
      - token_count
      - unknown_count
      - tokens
      - logprobs
      - probability
      - unknown
      - impossible
      - model
      additionalProperties: true
    Score:
      type: object
      properties:
        logprob:
          type:
          - number
          - 'null'
        perplexity:
          anyOf:
          - type: number
          - type: 'null'
          description: Over all tokens but the start token.
        perplexity_without_unknown:
          anyOf:
          - type: number
          - type: 'null'
        bits_per_token:
          anyOf:
          - type: number
          - type: 'null'
        bits_per_byte:
          anyOf:
          - type: number
          - type: 'null'
          description: Over the text's UTF-8. It compares any two models.
        token_count:
          type: integer
        unknown_count:
          type: integer
        tokens:
          type: array
          items:
            type: string
        logprobs:
          type: array
          items:
            type:
            - number
            - 'null'
        probability:
          type: number
          description: Rounds to 0 for a long text.
        unknown:
          type: array
          items:
            type: string
          description: The words outside the vocabulary.
        impossible:
          anyOf:
          - $ref: '#/components/schemas/Impossible'
          - type: 'null'
          description: The first step of probability 0.
        words:
          type: array
          items:
            $ref: '#/components/schemas/Word'
      required:
      - logprob
      - perplexity
      - perplexity_without_unknown
      - bits_per_token
      - bits_per_byte
      - token_count
      - unknown_count
      - tokens
      - logprobs
      - probability
      - unknown
      - impossible
      additionalProperties: true
    ScoresReply:
      type: object
      properties:
        logprob:
          type:
          - number
          - 'null'
        perplexity:
          anyOf:
          - type: number
          - type: 'null'
          description: Over all tokens but the start token.
        perplexity_without_unknown:
          anyOf:
          - type: number
          - type: 'null'
        bits_per_token:
          anyOf:
          - type: number
          - type: 'null'
        bits_per_byte:
          anyOf:
          - type: number
          - type: 'null'
          description: Over the text's UTF-8. It compares any two models.
        token_count:
          type: integer
        unknown_count:
          type: integer
        model:
          type: string
        results:
          type: array
          items:
            $ref: '#/components/schemas/Score'
          description: One for each of `texts`. The other figures are pooled.
      required:
      - logprob
      - perplexity
      - perplexity_without_unknown
      - bits_per_token
      - bits_per_byte
      - token_count
      - unknown_count
      - model
      - results
      additionalProperties: true
    ScoreRequest:
      type: object
      properties:
        model:
          type:
          - string
          - 'null'
          maxLength: 256
          description: A name from /models. The default is `toy`.
        table:
          description: A bigram table or ARPA text, in place of `model`. It is validated first.
          anyOf:
          - type: object
            properties:
              <tokenizer>:
                type: string
            additionalProperties:
              anyOf:
              - type: object
                additionalProperties:
                  type: number
              - type: array
                items:
                  type: array
                  items:
                    type:
                    - string
                    - number
                  minItems: 2
                  maxItems: 2
          - type: string
          - type: 'null'
        tokens:
          description: Tokens to score exactly as given, in place of `text`.
          anyOf:
          - type: array
            items:
              type: string
          - type: 'null'
        texts:
          description: Several texts, in place of `text`.
          anyOf:
          - type: array
            items:
              type: string
          - type: 'null'
        prompt:
          type:
          - string
          - 'null'
          default: ''
          description: Context, which is not scored.
        bos:
          type:
          - boolean
          - 'null'
          default: false
          description: Keep a transformer's start token in front of the prompt.
        eos:
          type:
          - boolean
          - 'null'
          description: Score the stop token after the text. The default is true, but not on subword models.
        words:
          type:
          - boolean
          - 'null'
          default: false
          description: Also score each stretch between white space.
        cache_salt:
          type:
          - string
          - 'null'
          maxLength: 256
          description: Only requests with the same salt share a prefix cache.
        text:
          type:
          - string
          - 'null'
          description: The text to score.
      additionalProperties: false
    ContextReply:
      type: object
      properties:
        context:
          type: array
          items:
            type: string
          description: Tokens. A sentence model's start with `<s>`.
      required:
      - context
      additionalProperties: true
    TokenizeStageRequest:
      type: object
      properties:
        model:
          type:
          - string
          - 'null'
          maxLength: 256
          description: A name from /models. The default is `toy`.
        table:
          description: A bigram table or ARPA text, in place of `model`. It is validated first.
          anyOf:
          - type: object
            properties:
              <tokenizer>:
                type: string
            additionalProperties:
              anyOf:
              - type: object
                additionalProperties:
                  type: number
              - type: array
                items:
                  type: array
                  items:
                    type:
                    - string
                    - number
                  minItems: 2
                  maxItems: 2
          - type: string
          - type: 'null'
        prompt:
          type:
          - string
          - 'null'
          default: ''
          description: The text to continue.
        messages:
          description: A conversation to answer, in place of `prompt`.
          anyOf:
          - type: array
            items:
              type: object
              properties:
                role:
                  enum:
                  - system
                  - user
                  - assistant
                content:
                  type: string
              required:
              - role
              - content
            minItems: 1
          - type: 'null'
      additionalProperties: false
    DistributionReply:
      type: object
      properties:
        distribution:
          type: array
          items:
            type: array
            items:
              anyOf:
              - type: string
              - type: number
            minItems: 2
            maxItems: 2
          description: '[token, probability] pairs, in ruler order.'
        context:
          type: array
          items:
            type: string
          description: The part of the context that the model looked at.
        logits:
          type: array
          items:
            type: array
            items:
              anyOf:
              - type: string
              - type: number
            minItems: 2
            maxItems: 2
          description: '[token, logit] pairs, from a network.'
        withheld:
          type: number
          description: The model's probability of what is never drawn, such as `<unk>`. The rest is rescaled to sum to 1.
      required:
      - distribution
      - context
      - withheld
      additionalProperties: true
    DistributionRequest:
      type: object
      properties:
        model:
          type:
          - string
          - 'null'
          maxLength: 256
          description: A name from /models. The default is `toy`.
        table:
          description: A bigram table or ARPA text, in place of `model`. It is validated first.
          anyOf:
          - type: object
            properties:
              <tokenizer>:
                type: string
            additionalProperties:
              anyOf:
              - type: object
                additionalProperties:
                  type: number
              - type: array
                items:
                  type: array
                  items:
                    type:
                    - string
                    - number
                  minItems: 2
                  maxItems: 2
          - type: string
          - type: 'null'
        context:
          description: The tokens so far, as stage 1 gives them.
          anyOf:
          - type: array
            items:
              type: string
        top:
          type:
          - integer
          - 'null'
          minimum: 1
          description: Give only this many, the likeliest first.
      required:
      - context
      additionalProperties: false
    DecodeReply:
      type: object
      properties:
        token:
          type: string
        logprob:
          type: number
          description: In the distribution as it was sent.
        ruler:
          type: array
          items:
            type: array
            items:
              anyOf:
              - type: string
              - type: number
            minItems: 2
            maxItems: 2
          description: The tokens that the filters kept, and their shares.
      required:
      - token
      - logprob
      - ruler
      additionalProperties: true
    DecodeRequest:
      type: object
      properties:
        temperature:
          type:
          - number
          - 'null'
          default: 1.0
          minimum: 0.0
          description: Below 1 sharpens the distribution, above flattens it; 0 is greedy.
        top_k:
          type:
          - integer
          - 'null'
          default: 0
          minimum: -1
          description: Keep the k likeliest tokens; 0 or -1 keeps all.
        min_p:
          type:
          - number
          - 'null'
          default: 0.0
          minimum: 0.0
          maximum: 1.0
          description: Keep the tokens with this share of the likeliest's chance.
        top_p:
          type:
          - number
          - 'null'
          default: 1.0
          minimum: 0.0
          maximum: 1.0
          description: Keep the fewest tokens that add up to this share.
        distribution:
          description: A row, as pairs or as an object.
          anyOf:
          - anyOf:
            - type: object
              additionalProperties:
                type: number
            - type: array
              items:
                type: array
                items:
                  type:
                  - string
                  - number
                minItems: 2
                maxItems: 2
          - type: 'null'
        logits:
          description: '[token, logit] pairs, in place of `distribution`.'
          anyOf:
          - anyOf:
            - type: object
              additionalProperties:
                type: number
            - type: array
              items:
                type: array
                items:
                  type:
                  - string
                  - number
                minItems: 2
                maxItems: 2
          - type: 'null'
        u:
          description: The draw. Greedy decoding needs none.
          anyOf:
          - type: number
            minimum: 0
            exclusiveMaximum: 1
          - type: 'null'
        decoding:
          type:
          - string
          - 'null'
          default: sample
          enum:
          - sample
          - greedy
          - 
          description: Draw a token, or take the likeliest.
      additionalProperties: false
    AppendReply:
      type: object
      properties:
        context:
          type: array
          items:
            type: string
          description: Tokens. A sentence model's start with `<s>`.
        done:
          type: boolean
          description: Whether it was one of the model's stop tokens, such as `</s>`.
      required:
      - context
      - done
      additionalProperties: true
    AppendRequest:
      type: object
      properties:
        model:
          type:
          - string
          - 'null'
          maxLength: 256
          description: A name from /models. The default is `toy`.
        table:
          description: A bigram table or ARPA text, in place of `model`. It is validated first.
          anyOf:
          - type: object
            properties:
              <tokenizer>:
                type: string
            additionalProperties:
              anyOf:
              - type: object
                additionalProperties:
                  type: number
              - type: array
                items:
                  type: array
                  items:
                    type:
                    - string
                    - number
                  minItems: 2
                  maxItems: 2
          - type: string
          - type: 'null'
        context:
          description: The tokens so far.
          anyOf:
          - type: array
            items:
              type: string
        token:
          type: string
      required:
      - context
      - token
      additionalProperties: false
    Finding:
      type: object
      properties:
        code:
          type: string
        row:
          anyOf:
          - type: string
          - type: 'null'
        message:
          type: string
          description: What is wrong, and what to change.
      required:
      - code
      - row
      - message
      additionalProperties: true
    ModelFacts:
      type: object
      properties:
        name:
          type: string
        status:
          enum:
          - ready
          - loading
          - invalid
        revision:
          type: string
          description: 'In the list: it changes when the file does.'
        kind:
          enum:
          - table
          - ngram
          - neural
          - transformer
          - function
        order:
          type: integer
        tokenizer:
          type: string
        smoothing:
          type: string
        vocabulary_size:
          type: integer
          description: Words, not counting the markers.
        ngrams:
          type: array
          items:
            type: integer
          description: How many are listed of each order.
        parameters:
          type: integer
          description: How many numbers a network has learned.
        dim:
          type: integer
          description: The numbers in a word's vector.
        hidden:
          type: integer
          description: The units in the hidden layer.
        layers:
          type: integer
        max_model_len:
          type: integer
          description: The most tokens in a prompt and its reply.
        errors:
          type: array
          items:
            $ref: '#/components/schemas/Finding'
          description: Why it is invalid.
      required:
      - name
      - status
      additionalProperties: true
    ModelsReply:
      type: object
      properties:
        models:
          type: array
          items:
            $ref: '#/components/schemas/ModelFacts'
      required:
      - models
      additionalProperties: true
    ModelReply:
      type: object
      properties:
        name:
          type: string
        status:
          enum:
          - ready
          - loading
          - invalid
        revision:
          type: string
          description: 'In the list: it changes when the file does.'
        kind:
          enum:
          - table
          - ngram
          - neural
          - transformer
          - function
        order:
          type: integer
        tokenizer:
          type: string
        smoothing:
          type: string
        vocabulary_size:
          type: integer
          description: Words, not counting the markers.
        ngrams:
          type: array
          items:
            type: integer
          description: How many are listed of each order.
        parameters:
          type: integer
          description: How many numbers a network has learned.
        dim:
          type: integer
          description: The numbers in a word's vector.
        hidden:
          type: integer
          description: The units in the hidden layer.
        layers:
          type: integer
        max_model_len:
          type: integer
          description: The most tokens in a prompt and its reply.
        errors:
          type: array
          items:
            $ref: '#/components/schemas/Finding'
          description: Why it is invalid.
        table:
          description: Its rows, if it is a table.
          type: object
          properties:
            <tokenizer>:
              type: string
          additionalProperties:
            anyOf:
            - type: object
              additionalProperties:
                type: number
            - type: array
              items:
                type: array
                items:
                  type:
                  - string
                  - number
                minItems: 2
                maxItems: 2
      required:
      - name
      - status
      additionalProperties: true
    Report:
      type: object
      properties:
        valid:
          type: boolean
        errors:
          type: array
          items:
            $ref: '#/components/schemas/Finding'
          description: Any of these stops the model from being sampled.
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Finding'
          description: Looked for once there are no errors.
      required:
      - valid
      - errors
      - warnings
      additionalProperties: true
    ModelFields:
      type: object
      properties:
        model:
          type:
          - string
          - 'null'
          maxLength: 256
          description: A name from /models. The default is `toy`.
        table:
          description: A bigram table or ARPA text, in place of `model`. It is validated first.
          anyOf:
          - type: object
            properties:
              <tokenizer>:
                type: string
            additionalProperties:
              anyOf:
              - type: object
                additionalProperties:
                  type: number
              - type: array
                items:
                  type: array
                  items:
                    type:
                    - string
                    - number
                  minItems: 2
                  maxItems: 2
          - type: string
          - type: 'null'
      additionalProperties: false
    TrainReply:
      type: object
      properties:
        table:
          description: Unsmoothed bigrams, to send as `table`.
          type: object
          properties:
            <tokenizer>:
              type: string
          additionalProperties:
            anyOf:
            - type: object
              additionalProperties:
                type: number
            - type: array
              items:
                type: array
                items:
                  type:
                  - string
                  - number
                minItems: 2
                maxItems: 2
        arpa:
          type: string
          description: Any other model. It is sent as `table` too.
      required: []
      additionalProperties: true
    TrainRequest:
      type: object
      properties:
        tokenizer:
          type:
          - string
          - 'null'
          enum:
          - words
          - lines
          - whitespace
          - characters
          - 
          description: How to cut the text. By default, the text decides.
        order:
          type:
          - integer
          - 'null'
          default: 2
          minimum: 1
          maximum: 5
          description: The model looks back one token fewer than this.
        smoothing:
          type:
          - string
          - 'null'
          default: none
          enum:
          - kneser-ney
          - add-k
          - none
          - 
          description: How to give unseen n-grams a chance.
        k:
          type:
          - number
          - 'null'
          minimum: 1e-09
          maximum: 1000000000.0
          description: What `add-k` adds to each count. The default is 1.
        text:
          type: string
          description: A paragraph or more.
      required:
      - text
      additionalProperties: false
    Greedy:
      type: object
      properties:
        stops:
          type: boolean
        cycle:
          type: array
          items:
            type: string
          description: The words that it repeats for ever; empty if it stops.
        words:
          type: array
          items:
            type: string
          description: Each word that it writes, once, in order.
      required:
      - stops
      - cycle
      - words
      additionalProperties: true
    Sampled:
      type: object
      properties:
        runs:
          type: integer
        median:
          anyOf:
          - type: number
          - type: 'null'
          description: Of the finished runs, like `mean` and `max`.
        mean:
          anyOf:
          - type: number
          - type: 'null'
        max:
          anyOf:
          - type: integer
          - type: 'null'
        capped:
          type: integer
          description: Runs that `max_tokens` would cut short.
        unfinished:
          type: integer
          description: Runs longer than both 500 words and `max_tokens`.
        histogram:
          type: array
          items:
            type: integer
          description: Entry n counts the finished runs of n words.
      required:
      - runs
      - median
      - mean
      - max
      - capped
      - unfinished
      - histogram
      additionalProperties: true
    AnalyzeReply:
      type: object
      properties:
        stops:
          enum:
          - always
          - sometimes
          - never
        stop_probability:
          type: number
          description: The chance that a run without a cap ever stops.
        expected_length:
          anyOf:
          - type: number
          - type: 'null'
          description: Null if infinite, or past a float.
        expected_length_if_stops:
          anyOf:
          - type: number
          - type: 'null'
          description: Of the runs that do stop.
        greedy:
          $ref: '#/components/schemas/Greedy'
        cap_probability:
          type: number
          description: The chance that /generate finishes with `length`.
        length_distribution:
          type: array
          items:
            type: number
          description: Entry n is the chance of exactly n words.
        longer_probability:
          type: number
          description: The rest, with the runs that never stop.
        sampled:
          $ref: '#/components/schemas/Sampled'
        model:
          type: string
      required:
      - stops
      - stop_probability
      - expected_length
      - expected_length_if_stops
      - greedy
      - cap_probability
      - length_distribution
      - longer_probability
      - sampled
      - model
      additionalProperties: true
    AnalyzeRequest:
      type: object
      properties:
        model:
          type:
          - string
          - 'null'
          maxLength: 256
          description: A name from /models. The default is `toy`.
        table:
          description: A bigram table or ARPA text, in place of `model`. It is validated first.
          anyOf:
          - type: object
            properties:
              <tokenizer>:
                type: string
            additionalProperties:
              anyOf:
              - type: object
                additionalProperties:
                  type: number
              - type: array
                items:
                  type: array
                  items:
                    type:
                    - string
                    - number
                  minItems: 2
                  maxItems: 2
          - type: string
          - type: 'null'
        max_tokens:
          type:
          - integer
          - 'null'
          default: 20
          minimum: 0
          description: The cap to ask about.
        runs:
          type:
          - integer
          - 'null'
          default: 1000
          minimum: 0
          maximum: 10000
          description: How many seeds to run, from 0.
      additionalProperties: false
    SimilarReply:
      type: object
      properties:
        model:
          type: string
        similar:
          type: array
          items:
            type: array
            items:
              anyOf:
              - type: string
              - type: number
            minItems: 2
            maxItems: 2
          description: '[word, cosine] pairs, the nearest first.'
      required:
      - model
      - similar
      additionalProperties: true
    SimilarRequest:
      type: object
      properties:
        model:
          type:
          - string
          - 'null'
          maxLength: 256
          description: One with vectors. The default is `animals`.
        word:
          type: string
          maxLength: 200
          description: One of the model's words.
        top:
          type:
          - integer
          - 'null'
          default: 10
          minimum: 1
          maximum: 1000
          description: How many words to give.
      required:
      - word
      additionalProperties: false
    VectorsReply:
      type: object
      properties:
        model:
          type: string
        vectors:
          type: array
          items:
            type: array
            items:
              anyOf:
              - type: string
              - type: array
                items:
                  type: number
            minItems: 2
            maxItems: 2
          description: Up to 200 [word, vector] pairs, as asked for, or the commonest first.
      required:
      - model
      - vectors
      additionalProperties: true
    InspectReply:
      type: object
      properties:
        model:
          type: string
        tokens:
          type: array
          items:
            type: string
        attention:
          type: array
          items:
            type: array
            items:
              type: array
              items:
                type: number
          description: "[layer][head][token]: how much the last token attends to each. A head's sum to 1."
        layers:
          type: array
          items:
            type: array
            items:
              type: array
              items:
                anyOf:
                - type: string
                - type: number
              minItems: 2
              maxItems: 2
          description: "The logit lens: each layer's likeliest [token, probability] pairs, if it were the last."
      required:
      - model
      - tokens
      - attention
      - layers
      additionalProperties: true
    InspectRequest:
      type: object
      properties:
        model:
          type:
          - string
          - 'null'
          maxLength: 256
          description: A name from /models. The default is `toy`.
        table:
          description: A bigram table or ARPA text, in place of `model`. It is validated first.
          anyOf:
          - type: object
            properties:
              <tokenizer>:
                type: string
            additionalProperties:
              anyOf:
              - type: object
                additionalProperties:
                  type: number
              - type: array
                items:
                  type: array
                  items:
                    type:
                    - string
                    - number
                  minItems: 2
                  maxItems: 2
          - type: string
          - type: 'null'
        prompt:
          type:
          - string
          - 'null'
          default: ''
          description: The text to continue.
        messages:
          description: A conversation to answer, in place of `prompt`.
          anyOf:
          - type: array
            items:
              type: object
              properties:
                role:
                  enum:
                  - system
                  - user
                  - assistant
                content:
                  type: string
              required:
              - role
              - content
            minItems: 1
          - type: 'null'
        context:
          description: Tokens, as /stages/tokenize gives them, in place of `prompt`.
          anyOf:
          - type: array
            items:
              type: string
          - type: 'null'
        top:
          type:
          - integer
          - 'null'
          default: 5
          minimum: 1
          maximum: 20
          description: How many tokens to give for each layer.
      additionalProperties: false
    ConvertReply:
      type: object
      properties:
        valid:
          type: boolean
        errors:
          type: array
          items:
            $ref: '#/components/schemas/Finding'
          description: Any of these stops the model from being sampled.
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Finding'
          description: Looked for once there are no errors.
        table:
          anyOf:
          - type: object
          - type: 'null'
          description: Rows as [token, probability] pairs, even if it is not valid.
        csv:
          anyOf:
          - type: string
          - type: 'null'
          description: With a byte-order mark. Save it as UTF-8.
      required:
      - valid
      - errors
      - warnings
      - table
      - csv
      additionalProperties: true
    ConvertRequest:
      type: object
      properties:
        model:
          type:
          - string
          - 'null'
          maxLength: 256
          description: A name from /models. The default is `toy`.
        table:
          description: A bigram table or ARPA text, in place of `model`. It is validated first.
          anyOf:
          - type: object
            properties:
              <tokenizer>:
                type: string
            additionalProperties:
              anyOf:
              - type: object
                additionalProperties:
                  type: number
              - type: array
                items:
                  type: array
                  items:
                    type:
                    - string
                    - number
                  minItems: 2
                  maxItems: 2
          - type: string
          - type: 'null'
        csv:
          type:
          - string
          - 'null'
          description: The text of a CSV or TSV file, in place of `model` or `table`.
        normalize:
          type:
          - boolean
          - 'null'
          default: false
          description: Divide each row by its sum.
        matrix:
          type:
          - boolean
          - 'null'
          default: false
          description: Write a column for each word, not three columns.
        decimal_comma:
          type:
          - boolean
          - 'null'
          default: false
          description: Write 0,5 for 0.5, with semicolons between.
      additionalProperties: false
    ModelCard:
      type: object
      properties:
        id:
          type: string
        object:
          type: string
        created:
          type: integer
          description: When its file was last changed.
        owned_by:
          type: string
        root:
          type: string
          description: The model behind this name.
        max_model_len:
          type: integer
          description: The most tokens in a prompt.
      required:
      - id
      - object
      - created
      - owned_by
      - root
      - max_model_len
      additionalProperties: true
    ModelListReply:
      type: object
      properties:
        object:
          type: string
        data:
          type: array
          items:
            $ref: '#/components/schemas/ModelCard'
      required:
      - object
      - data
      additionalProperties: true
    ModelInfo:
      type: object
      properties:
        id:
          type: string
        type:
          type: string
        display_name:
          type: string
          description: The model behind this name.
        created_at:
          type: string
          description: When its file was last changed.
        lifecycle:
          type: string
        max_input_tokens:
          type: integer
        max_tokens:
          type: integer
      required:
      - id
      - type
      - display_name
      - created_at
      - lifecycle
      - max_input_tokens
      - max_tokens
      additionalProperties: true
    ModelPageReply:
      type: object
      properties:
        data:
          type: array
          items:
            $ref: '#/components/schemas/ModelInfo'
        has_more:
          type: boolean
        first_id:
          anyOf:
          - type: string
          - type: 'null'
        last_id:
          anyOf:
          - type: string
          - type: 'null'
      required:
      - data
      - has_more
      - first_id
      - last_id
      additionalProperties: true
    GeminiModel:
      type: object
      properties:
        name:
          type: string
        displayName:
          type: string
          description: The model behind this name.
        inputTokenLimit:
          type: integer
        outputTokenLimit:
          type: integer
        supportedGenerationMethods:
          type: array
          items:
            type: string
      required:
      - name
      - displayName
      - inputTokenLimit
      - outputTokenLimit
      - supportedGenerationMethods
      additionalProperties: true
    GeminiModelsReply:
      type: object
      properties:
        models:
          type: array
          items:
            $ref: '#/components/schemas/GeminiModel'
      required:
      - models
      additionalProperties: true
    TextChoice:
      type: object
      properties:
        index:
          type: integer
        text:
          type: string
        logprobs:
          anyOf:
          - type: object
          - type: 'null'
          description: '`tokens`, `token_logprobs`, `top_logprobs`, `text_offset`.'
        finish_reason:
          enum:
          - stop
          - length
          - content_filter
      required:
      - index
      - text
      - logprobs
      - finish_reason
      additionalProperties: true
    CompletionReply:
      type: object
      properties:
        id:
          type: string
        object:
          type: string
        created:
          type: integer
        model:
          type: string
        seed:
          type: integer
          description: Send it again to get the same choices.
        usage:
          $ref: '#/components/schemas/UsageReply'
        choices:
          type: array
          items:
            $ref: '#/components/schemas/TextChoice'
      required:
      - id
      - object
      - created
      - model
      - seed
      - usage
      - choices
      additionalProperties: true
    CompletionRequest:
      type: object
      properties:
        model:
          type:
          - string
          - 'null'
          maxLength: 256
          description: The default is `assistant`. Under a model's URL it is only echoed.
        temperature:
          type:
          - number
          - 'null'
          default: 1.0
          minimum: 0.0
          maximum: 2.0
          description: Below 1 sharpens the distribution; 0 is greedy.
        top_k:
          type:
          - integer
          - 'null'
          default: 0
          minimum: -1
          description: Keep the k likeliest tokens; 0 or -1 keeps all.
        min_p:
          type:
          - number
          - 'null'
          default: 0.0
          minimum: 0.0
          maximum: 1.0
          description: Keep the tokens with this share of the likeliest's chance.
        top_p:
          type:
          - number
          - 'null'
          default: 1.0
          minimum: 0.0
          maximum: 1.0
          description: Keep the fewest tokens that add up to this share.
        seed:
          type:
          - integer
          - 'null'
          minimum: -9223372036854775808
          maximum: 18446744073709551615
          description: Fixes the draws. A negative one is taken modulo 2**64.
        stop:
          description: Cut the text before any of these.
          anyOf:
          - type: string
          - type: array
            items:
              type: string
          - type: 'null'
        min_tokens:
          type:
          - integer
          - 'null'
          default: 0
          minimum: 0
          description: The reply cannot end until this many are out.
        ignore_eos:
          type:
          - boolean
          - 'null'
          default: false
          description: Go on after a stop token, to the token limit.
        frequency_penalty:
          type:
          - number
          - 'null'
          default: 0.0
          minimum: -2.0
          maximum: 2.0
          description: Off a token's logit, for each use.
        presence_penalty:
          type:
          - number
          - 'null'
          default: 0.0
          minimum: -2.0
          maximum: 2.0
          description: Off a token's logit, once it is used.
        repetition_penalty:
          type:
          - number
          - 'null'
          default: 1.0
          minimum: 0.01
          maximum: 100.0
          description: Scales a used token's logit.
        cache_salt:
          type:
          - string
          - 'null'
          maxLength: 256
          description: Only requests with the same salt share a prefix cache.
        stream:
          type:
          - boolean
          - 'null'
          default: false
          description: Send server-sent events as the tokens are made.
        max_tokens:
          type:
          - integer
          - 'null'
          minimum: 0
          description: The most tokens for each choice.
        max_completion_tokens:
          type:
          - integer
          - 'null'
          minimum: 0
          description: Another name for `max_tokens`, which it overrides.
        max_output_tokens:
          type:
          - integer
          - 'null'
          minimum: 0
          description: Another name for `max_tokens`, which it overrides.
        logit_bias:
          description: Added to the logits of these token ids.
          anyOf:
          - type: object
          - type: 'null'
        stream_options:
          description: "`include_usage`, and vLLM's `continuous_usage_stats`."
          anyOf:
          - type: object
          - type: 'null'
        n:
          type:
          - integer
          - 'null'
          default: 1
          minimum: 1
          description: How many choices; choice i uses the seed plus i.
        structured_outputs:
          description: '`json`, `json_object` or `choice`.'
          anyOf:
          - type: object
          - type: 'null'
        guided_json:
          description: A JSON Schema.
          anyOf:
          - type: object
          - type: string
          - type: 'null'
        guided_choice:
          description: The reply is one of these.
          anyOf:
          - type: array
            items:
              type: string
          - type: 'null'
        prompt_logprobs:
          type:
          - integer
          - 'null'
          minimum: 0
          maximum: 20
          description: Score the prompt, with this many alternatives.
        prompt:
          description: Text or token ids, or a batch of either.
          anyOf:
          - type: string
          - type: array
            items:
              type: string
          - type: array
            items:
              type: integer
              minimum: 0
          - type: array
            items:
              type: array
              items:
                type: integer
                minimum: 0
          - type: 'null'
        echo:
          type:
          - boolean
          - 'null'
          default: false
          description: Put the prompt, and its log-probabilities, in front.
        logprobs:
          type:
          - integer
          - 'null'
          minimum: 0
          maximum: 20
          description: Give log-probabilities, with this many alternatives.
      additionalProperties: true
    ChatMessage:
      type: object
      properties:
        role:
          type: string
        content:
          anyOf:
          - type: string
          - type: 'null'
        refusal:
          anyOf:
          - type: string
          - type: 'null'
        tool_calls:
          type: array
          items:
            type: object
        reasoning_content:
          type: string
          description: Only from a scenario.
      required:
      - role
      - content
      - refusal
      additionalProperties: true
    ChatChoice:
      type: object
      properties:
        index:
          type: integer
        message:
          $ref: '#/components/schemas/ChatMessage'
        logprobs:
          anyOf:
          - type: object
          - type: 'null'
          description: '`content` has an entry for each token.'
        finish_reason:
          enum:
          - stop
          - length
          - tool_calls
          - content_filter
      required:
      - index
      - message
      - logprobs
      - finish_reason
      additionalProperties: true
    ChatReply:
      type: object
      properties:
        id:
          type: string
        object:
          type: string
        created:
          type: integer
        model:
          type: string
        seed:
          type: integer
          description: Send it again to get the same choices.
        usage:
          $ref: '#/components/schemas/UsageReply'
        choices:
          type: array
          items:
            $ref: '#/components/schemas/ChatChoice'
      required:
      - id
      - object
      - created
      - model
      - seed
      - usage
      - choices
      additionalProperties: true
    ChatRequest:
      type: object
      properties:
        model:
          type:
          - string
          - 'null'
          maxLength: 256
          description: The default is `assistant`. Under a model's URL it is only echoed.
        temperature:
          type:
          - number
          - 'null'
          default: 1.0
          minimum: 0.0
          maximum: 2.0
          description: Below 1 sharpens the distribution; 0 is greedy.
        top_k:
          type:
          - integer
          - 'null'
          default: 0
          minimum: -1
          description: Keep the k likeliest tokens; 0 or -1 keeps all.
        min_p:
          type:
          - number
          - 'null'
          default: 0.0
          minimum: 0.0
          maximum: 1.0
          description: Keep the tokens with this share of the likeliest's chance.
        top_p:
          type:
          - number
          - 'null'
          default: 1.0
          minimum: 0.0
          maximum: 1.0
          description: Keep the fewest tokens that add up to this share.
        seed:
          type:
          - integer
          - 'null'
          minimum: -9223372036854775808
          maximum: 18446744073709551615
          description: Fixes the draws. A negative one is taken modulo 2**64.
        stop:
          description: Cut the text before any of these.
          anyOf:
          - type: string
          - type: array
            items:
              type: string
          - type: 'null'
        min_tokens:
          type:
          - integer
          - 'null'
          default: 0
          minimum: 0
          description: The reply cannot end until this many are out.
        ignore_eos:
          type:
          - boolean
          - 'null'
          default: false
          description: Go on after a stop token, to the token limit.
        frequency_penalty:
          type:
          - number
          - 'null'
          default: 0.0
          minimum: -2.0
          maximum: 2.0
          description: Off a token's logit, for each use.
        presence_penalty:
          type:
          - number
          - 'null'
          default: 0.0
          minimum: -2.0
          maximum: 2.0
          description: Off a token's logit, once it is used.
        repetition_penalty:
          type:
          - number
          - 'null'
          default: 1.0
          minimum: 0.01
          maximum: 100.0
          description: Scales a used token's logit.
        cache_salt:
          type:
          - string
          - 'null'
          maxLength: 256
          description: Only requests with the same salt share a prefix cache.
        stream:
          type:
          - boolean
          - 'null'
          default: false
          description: Send server-sent events as the tokens are made.
        max_tokens:
          type:
          - integer
          - 'null'
          minimum: 0
          description: The most tokens for each choice.
        max_completion_tokens:
          type:
          - integer
          - 'null'
          minimum: 0
          description: Another name for `max_tokens`, which it overrides.
        max_output_tokens:
          type:
          - integer
          - 'null'
          minimum: 0
          description: Another name for `max_tokens`, which it overrides.
        logit_bias:
          description: Added to the logits of these token ids.
          anyOf:
          - type: object
          - type: 'null'
        stream_options:
          description: "`include_usage`, and vLLM's `continuous_usage_stats`."
          anyOf:
          - type: object
          - type: 'null'
        n:
          type:
          - integer
          - 'null'
          default: 1
          minimum: 1
          description: How many choices; choice i uses the seed plus i.
        structured_outputs:
          description: '`json`, `json_object` or `choice`.'
          anyOf:
          - type: object
          - type: 'null'
        guided_json:
          description: A JSON Schema.
          anyOf:
          - type: object
          - type: string
          - type: 'null'
        guided_choice:
          description: The reply is one of these.
          anyOf:
          - type: array
            items:
              type: string
          - type: 'null'
        prompt_logprobs:
          type:
          - integer
          - 'null'
          minimum: 0
          maximum: 20
          description: Score the prompt, with this many alternatives.
        messages:
          description: A model that cannot read them has them fix its draws, with the seed.
          anyOf:
          - type: array
            items:
              type: object
              properties:
                role:
                  enum:
                  - system
                  - assistant
                  - user
                  - function
                  - tool
                  - developer
                content:
                  anyOf:
                  - type:
                    - string
                    - 'null'
                  - type: array
                    items:
                      type: object
              required:
              - role
            minItems: 1
        continue_final_message:
          type:
          - boolean
          - 'null'
          default: false
          description: Go on with the assistant's last message.
        logprobs:
          type:
          - boolean
          - 'null'
          default: false
          description: Give each token's log-probability.
        top_logprobs:
          type:
          - integer
          - 'null'
          default: 0
          minimum: 0
          maximum: 20
          description: And this many alternatives.
        response_format:
          description: '`text`, `json_object` or `json_schema`.'
          anyOf:
          - type: object
          - type: 'null'
        web_search_options:
          description: Not supported.
          anyOf:
          - type: object
          - type: 'null'
        tools:
          description: Functions and custom tools to call.
          anyOf:
          - type: array
            items:
              type: object
          - type: 'null'
        tool_choice:
          description: "\"auto\", the default, calls one tool unless the last message is a tool's result."
          anyOf:
          - enum:
            - none
            - auto
            - required
          - type: object
          - type: 'null'
      required:
      - messages
      additionalProperties: true
    ResponseReply:
      type: object
      properties:
        id:
          type: string
        object:
          type: string
        created_at:
          type: integer
        model:
          type: string
        status:
          enum:
          - completed
          - incomplete
        output:
          type: array
          items:
            type: object
          description: Messages, tool calls and reasoning, in order.
        usage:
          type: object
          description: '`input_tokens`, `output_tokens` and `total_tokens`.'
        seed:
          type: integer
          description: Send it again to get the same output.
      required:
      - id
      - object
      - created_at
      - model
      - status
      - output
      - usage
      - seed
      additionalProperties: true
    ResponseRequest:
      type: object
      properties:
        model:
          type:
          - string
          - 'null'
          maxLength: 256
          description: The default is `assistant`. Under a model's URL it is only echoed.
        temperature:
          type:
          - number
          - 'null'
          default: 1.0
          minimum: 0.0
          maximum: 2.0
          description: Below 1 sharpens the distribution; 0 is greedy.
        top_k:
          type:
          - integer
          - 'null'
          default: 0
          minimum: -1
          description: Keep the k likeliest tokens; 0 or -1 keeps all.
        min_p:
          type:
          - number
          - 'null'
          default: 0.0
          minimum: 0.0
          maximum: 1.0
          description: Keep the tokens with this share of the likeliest's chance.
        top_p:
          type:
          - number
          - 'null'
          default: 1.0
          minimum: 0.0
          maximum: 1.0
          description: Keep the fewest tokens that add up to this share.
        seed:
          type:
          - integer
          - 'null'
          minimum: -9223372036854775808
          maximum: 18446744073709551615
          description: Fixes the draws. A negative one is taken modulo 2**64.
        stop:
          description: Cut the text before any of these.
          anyOf:
          - type: string
          - type: array
            items:
              type: string
          - type: 'null'
        min_tokens:
          type:
          - integer
          - 'null'
          default: 0
          minimum: 0
          description: The reply cannot end until this many are out.
        ignore_eos:
          type:
          - boolean
          - 'null'
          default: false
          description: Go on after a stop token, to the token limit.
        frequency_penalty:
          type:
          - number
          - 'null'
          default: 0.0
          minimum: -2.0
          maximum: 2.0
          description: Off a token's logit, for each use.
        presence_penalty:
          type:
          - number
          - 'null'
          default: 0.0
          minimum: -2.0
          maximum: 2.0
          description: Off a token's logit, once it is used.
        repetition_penalty:
          type:
          - number
          - 'null'
          default: 1.0
          minimum: 0.01
          maximum: 100.0
          description: Scales a used token's logit.
        cache_salt:
          type:
          - string
          - 'null'
          maxLength: 256
          description: Only requests with the same salt share a prefix cache.
        stream:
          type:
          - boolean
          - 'null'
          default: false
          description: Send server-sent events as the tokens are made.
        max_tokens:
          type:
          - integer
          - 'null'
          minimum: 0
          description: The most tokens for each choice.
        max_completion_tokens:
          type:
          - integer
          - 'null'
          minimum: 0
          description: Another name for `max_tokens`, which it overrides.
        max_output_tokens:
          type:
          - integer
          - 'null'
          minimum: 0
          description: Another name for `max_tokens`, which it overrides.
        logit_bias:
          description: Added to the logits of these token ids.
          anyOf:
          - type: object
          - type: 'null'
        stream_options:
          description: "`include_usage`, and vLLM's `continuous_usage_stats`."
          anyOf:
          - type: object
          - type: 'null'
        input:
          description: A user's message, or a list of messages, tool calls, their outputs and other items.
          anyOf:
          - type: string
          - type: array
            items:
              type: object
          - type: 'null'
        instructions:
          type:
          - string
          - 'null'
          description: A system message.
        previous_response_id:
          type:
          - string
          - 'null'
          description: A stored response, whose conversation this one continues.
        store:
          type:
          - boolean
          - 'null'
          default: true
          description: Keep the response in the server's memory.
        truncation:
          type:
          - string
          - 'null'
          enum:
          - auto
          - disabled
          - 
          description: '`auto` drops the oldest turns of a long input.'
        include:
          description: '`message.output_text.logprobs` gives log-probabilities.'
          anyOf:
          - type: array
            items:
              type: string
          - type: 'null'
        top_logprobs:
          type:
          - integer
          - 'null'
          minimum: 0
          maximum: 20
          description: Give them, with this many alternatives.
        reasoning:
          description: Only a script reasons.
          anyOf:
          - type: object
          - type: 'null'
        tools:
          description: Functions and custom tools to call.
          anyOf:
          - type: array
            items:
              type: object
          - type: 'null'
        tool_choice:
          description: "\"auto\", the default, calls one tool unless the last message is a tool's result."
          anyOf:
          - enum:
            - none
            - auto
            - required
          - type: object
          - type: 'null'
        text:
          description: '`format`: `text`, `json_object` or `json_schema`.'
          anyOf:
          - type: object
          - type: 'null'
      additionalProperties: true
    InputTokensReply:
      type: object
      properties:
        object:
          type: string
        input_tokens:
          type: integer
      required:
      - object
      - input_tokens
      additionalProperties: true
    DeletedReply:
      type: object
      properties:
        id:
          type: string
        object:
          type: string
        deleted:
          type: boolean
      required:
      - id
      - object
      - deleted
      additionalProperties: true
    ItemListReply:
      type: object
      properties:
        object:
          type: string
        data:
          type: array
          items:
            type: object
        first_id:
          anyOf:
          - type: string
          - type: 'null'
        last_id:
          anyOf:
          - type: string
          - type: 'null'
        has_more:
          type: boolean
      required:
      - object
      - data
      - first_id
      - last_id
      - has_more
      additionalProperties: true
    Embedding:
      type: object
      properties:
        object:
          type: string
        index:
          type: integer
        embedding:
          type:
          - array
          - string
          items:
            type: number
      required:
      - object
      - index
      - embedding
      additionalProperties: true
    EmbeddingsReply:
      type: object
      properties:
        object:
          type: string
        model:
          type: string
        data:
          type: array
          items:
            $ref: '#/components/schemas/Embedding'
        usage:
          type: object
          description: '`prompt_tokens` and `total_tokens`.'
      required:
      - object
      - model
      - data
      - usage
      additionalProperties: true
    EmbeddingsRequest:
      type: object
      properties:
        model:
          type:
          - string
          - 'null'
          maxLength: 256
          description: The default is `assistant`. Under a model's URL it is only echoed.
        input:
          description: Text, or any tokenizer's ids, or a batch of either.
          anyOf:
          - type: string
          - type: array
            items:
              type: string
          - type: array
            items:
              type: integer
              minimum: 0
          - type: array
            items:
              type: array
              items:
                type: integer
                minimum: 0
        dimensions:
          type:
          - integer
          - 'null'
          minimum: 1
          maximum: 4096
          description: By default 1536, or the named OpenAI model's.
        encoding_format:
          type:
          - string
          - 'null'
          default: float
          enum:
          - float
          - base64
          - 
          description: '`base64` packs little-endian 32-bit floats.'
      required:
      - input
      additionalProperties: true
    TokenizeReply:
      type: object
      properties:
        tokens:
          type: array
          items:
            type: integer
          description: A sentence model gives 0, `<unk>`, for an unknown word.
        count:
          type: integer
        max_model_len:
          type: integer
        token_strs:
          anyOf:
          - type: array
            items:
              type: string
          - type: 'null'
      required:
      - tokens
      - count
      - max_model_len
      - token_strs
      additionalProperties: true
    TokenizeRequest:
      type: object
      properties:
        model:
          type:
          - string
          - 'null'
          maxLength: 256
          description: The default is `assistant`. Under a model's URL it is only echoed.
        prompt:
          type:
          - string
          - 'null'
          description: The text to split.
        messages:
          description: In place of `prompt`.
          anyOf:
          - type: array
            items:
              type: object
              properties:
                role:
                  enum:
                  - system
                  - assistant
                  - user
                  - function
                  - tool
                  - developer
                content:
                  anyOf:
                  - type:
                    - string
                    - 'null'
                  - type: array
                    items:
                      type: object
              required:
              - role
          - type: 'null'
        add_special_tokens:
          type:
          - boolean
          - 'null'
          default: true
          description: Begin with `<s>`, if the model's tokenizer does so for a prompt.
        return_token_strs:
          type:
          - boolean
          - 'null'
          default: false
          description: Also give the tokens as strings.
      additionalProperties: true
    DetokenizeReply:
      type: object
      properties:
        prompt:
          type: string
      required:
      - prompt
      additionalProperties: true
    DetokenizeRequest:
      type: object
      properties:
        model:
          type:
          - string
          - 'null'
          maxLength: 256
          description: The default is `assistant`. Under a model's URL it is only echoed.
        tokens:
          anyOf:
          - type: array
            items:
              type: integer
              minimum: 0
      required:
      - tokens
      additionalProperties: true
    TokenizerInfoReply:
      type: object
      properties:
        tokenizer_class:
          type: string
        bos_token:
          anyOf:
          - type: string
          - type: 'null'
        eos_token:
          type: string
        unk_token:
          anyOf:
          - type: string
          - type: 'null'
        vocab_size:
          type: integer
      required:
      - tokenizer_class
      - bos_token
      - eos_token
      - unk_token
      - vocab_size
      additionalProperties: true
    OllamaChatReply:
      type: object
      properties:
        model:
          type: string
        total_duration:
          type: integer
          description: In nanoseconds, like each duration.
        load_duration:
          type: integer
        prompt_eval_count:
          type: integer
        created_at:
          type: string
        done:
          type: boolean
        done_reason:
          type: string
        logprobs:
          type: array
          items:
            type: object
          description: An entry for each token.
        prompt_eval_duration:
          type: integer
        eval_count:
          type: integer
        eval_duration:
          type: integer
        message:
          type: object
          description: '`role` and `content`, and any `thinking` and `tool_calls`.'
      required:
      - model
      - created_at
      - done
      - done_reason
      - message
      additionalProperties: true
    OllamaChatRequest:
      type: object
      properties:
        model:
          type: string
          maxLength: 256
          description: With or without `:latest`. Under a model's URL it is only echoed.
        keep_alive:
          description: It is checked, but a model stays loaded.
          anyOf:
          - type:
            - string
            - number
          - type: 'null'
        stream:
          type:
          - boolean
          - 'null'
          default: true
          description: Send JSON lines as the tokens are made.
        options:
          description: 'These count: num_predict, repeat_last_n, seed, stop, temperature, top_k, top_p, min_p, presence_penalty, frequency_penalty, repeat_penalty, min_tokens, ignore_eos.'
          anyOf:
          - type: object
          - type: 'null'
        format:
          description: '`json`, or a JSON Schema.'
          anyOf:
          - enum:
            - ''
            - json
          - type: object
          - type: 'null'
        think:
          default: true
          description: False leaves out a script's reasoning.
          anyOf:
          - type: boolean
          - enum:
            - high
            - medium
            - low
            - max
          - type: 'null'
        logprobs:
          type:
          - boolean
          - 'null'
          default: false
          description: Give each token's log-probability.
        top_logprobs:
          type:
          - integer
          - 'null'
          default: 0
          minimum: 0
          maximum: 20
          description: And this many alternatives.
        messages:
          description: With none, the model is only loaded. A last message from the assistant is continued.
          anyOf:
          - type: array
            items:
              type: object
              properties:
                role:
                  type: string
                content:
                  type:
                  - string
                  - 'null'
              required:
              - role
          - type: 'null'
        tools:
          description: One is called, unless the last message is a tool's result.
          anyOf:
          - type: array
            items:
              type: object
          - type: 'null'
      required:
      - model
      additionalProperties: true
    OllamaGenerateReply:
      type: object
      properties:
        model:
          type: string
        total_duration:
          type: integer
          description: In nanoseconds, like each duration.
        load_duration:
          type: integer
        prompt_eval_count:
          type: integer
        created_at:
          type: string
        done:
          type: boolean
        done_reason:
          type: string
        logprobs:
          type: array
          items:
            type: object
          description: An entry for each token.
        prompt_eval_duration:
          type: integer
        eval_count:
          type: integer
        eval_duration:
          type: integer
        response:
          type: string
        thinking:
          type: string
        context:
          type: array
          items:
            type: integer
          description: The conversation so far, unless `raw`.
      required:
      - model
      - created_at
      - done
      - done_reason
      - response
      additionalProperties: true
    OllamaGenerateRequest:
      type: object
      properties:
        model:
          type: string
          maxLength: 256
          description: With or without `:latest`. Under a model's URL it is only echoed.
        keep_alive:
          description: It is checked, but a model stays loaded.
          anyOf:
          - type:
            - string
            - number
          - type: 'null'
        stream:
          type:
          - boolean
          - 'null'
          default: true
          description: Send JSON lines as the tokens are made.
        options:
          description: 'These count: num_predict, repeat_last_n, seed, stop, temperature, top_k, top_p, min_p, presence_penalty, frequency_penalty, repeat_penalty, min_tokens, ignore_eos.'
          anyOf:
          - type: object
          - type: 'null'
        format:
          description: '`json`, or a JSON Schema.'
          anyOf:
          - enum:
            - ''
            - json
          - type: object
          - type: 'null'
        think:
          default: true
          description: False leaves out a script's reasoning.
          anyOf:
          - type: boolean
          - enum:
            - high
            - medium
            - low
            - max
          - type: 'null'
        logprobs:
          type:
          - boolean
          - 'null'
          default: false
          description: Give each token's log-probability.
        top_logprobs:
          type:
          - integer
          - 'null'
          default: 0
          minimum: 0
          maximum: 20
          description: And this many alternatives.
        prompt:
          type:
          - string
          - 'null'
          default: ''
          description: A user's message. With none, the model is only loaded.
        system:
          type:
          - string
          - 'null'
          default: ''
          description: The system prompt.
        raw:
          type:
          - boolean
          - 'null'
          default: false
          description: Continue the prompt instead of answering it.
        context:
          description: From an earlier reply, to go on with that conversation.
          anyOf:
          - type: array
            items:
              type: integer
          - type: 'null'
      required:
      - model
      additionalProperties: true
    EmbedReply:
      type: object
      properties:
        model:
          type: string
        total_duration:
          type: integer
          description: In nanoseconds, like each duration.
        load_duration:
          type: integer
        prompt_eval_count:
          type: integer
        embeddings:
          type: array
          items:
            type: array
            items:
              type: number
      required:
      - model
      - embeddings
      additionalProperties: true
    EmbedRequest:
      type: object
      properties:
        model:
          type: string
          maxLength: 256
          description: With or without `:latest`. Under a model's URL it is only echoed.
        keep_alive:
          description: It is checked, but a model stays loaded.
          anyOf:
          - type:
            - string
            - number
          - type: 'null'
        input:
          description: A text, or a batch.
          anyOf:
          - type: string
          - type: array
            items:
              type: string
          - type: 'null'
        dimensions:
          type:
          - integer
          - 'null'
          minimum: 0
          maximum: 4096
          description: How wide each vector is; 0 leaves it to the model.
        truncate:
          type:
          - boolean
          - 'null'
          default: true
          description: Cut a text that is too long, instead of refusing it.
      required:
      - model
      additionalProperties: true
    OneEmbeddingReply:
      type: object
      properties:
        embedding:
          type: array
          items:
            type: number
      required:
      - embedding
      additionalProperties: true
    OneEmbeddingRequest:
      type: object
      properties:
        model:
          type: string
          maxLength: 256
          description: With or without `:latest`. Under a model's URL it is only echoed.
        keep_alive:
          description: It is checked, but a model stays loaded.
          anyOf:
          - type:
            - string
            - number
          - type: 'null'
        prompt:
          type:
          - string
          - 'null'
          description: One text.
      required:
      - model
      additionalProperties: true
    VersionReply:
      type: object
      properties:
        version:
          type: string
          description: Of the Ollama whose API this follows.
      required:
      - version
      additionalProperties: true
    Tag:
      type: object
      properties:
        name:
          type: string
        model:
          type: string
        modified_at:
          type: string
        size:
          type: integer
          description: Of its files, in bytes.
        digest:
          type: string
          description: It changes when the model's file does.
        details:
          type: object
        capabilities:
          type: array
          items:
            type: string
      required:
      - name
      - model
      - modified_at
      - size
      - digest
      - details
      - capabilities
      additionalProperties: true
    TagsReply:
      type: object
      properties:
        models:
          type: array
          items:
            $ref: '#/components/schemas/Tag'
      required:
      - models
      additionalProperties: true
    ShowReply:
      type: object
      properties:
        modified_at:
          type: string
        details:
          type: object
        model_info:
          type: object
          description: Under GGUF's keys, such as `KIND.context_length`.
        capabilities:
          type: array
          items:
            type: string
        template:
          type: string
      required:
      - modified_at
      - details
      - model_info
      - capabilities
      - template
      additionalProperties: true
    ShowRequest:
      type: object
      properties:
        model:
          type:
          - string
          - 'null'
          maxLength: 256
          description: With or without `:latest`.
        name:
          type:
          - string
          - 'null'
          maxLength: 256
          description: The older word for `model`.
      additionalProperties: true
    PullReply:
      type: object
      properties:
        status:
          type: string
      required:
      - status
      additionalProperties: true
    HealthReply:
      type: object
      properties:
        status:
          enum:
          - ok
        version:
          type: string
      required:
      - status
      - version
      additionalProperties: true
    ScenarioReply:
      type: object
      properties:
        id:
          type: string
          description: Needed only if an answer is a `function`.
      required:
      - id
      additionalProperties: true
    ScenarioRequest:
      type: object
      properties:
        scenario:
          description: The keys of a scenario file.
          anyOf:
          - type: object
      required:
      - scenario
      additionalProperties: false
    RequestsReply:
      type: object
      properties:
        requests:
          type: array
          items:
            type: object
          description: 'Oldest first: `method`, `path`, `query`, `headers`, `body`, `status`, `reply`, `rule`, `body_truncated`, `reply_truncated` and `disconnected`.'
        dropped:
          type: integer
          description: Older ones not kept.
      required:
      - requests
      - dropped
      additionalProperties: true
    ProblemsReply:
      type: object
      properties:
        problems:
          type: array
          items:
            type: string
          description: Empty if the test may pass.
      required:
      - problems
      additionalProperties: true
    DoneReply:
      type: object
      properties: {}
      required: []
      additionalProperties: true
    CallsReply:
      type: object
      properties:
        calls:
          type: array
          items:
            type: object
          description: None or one, with `call`, `function` and `request`.
      required:
      - calls
      additionalProperties: true
    AnswerRequest:
      type: object
      properties:
        call:
          type: integer
          minimum: 0
          description: The number of the call.
        answer:
          description: What the function gave.
          anyOf:
          - type: object
          - type: string
      required:
      - answer
      - call
      additionalProperties: false
    MessageUsage:
      type: object
      properties:
        input_tokens:
          type: integer
          description: Those that were neither written to the cache nor read.
        cache_creation:
          type: object
          description: The tokens that were written, by their time to live.
        cache_creation_input_tokens:
          type: integer
        cache_read_input_tokens:
          type: integer
        output_tokens:
          type: integer
        output_tokens_details:
          type: object
        service_tier:
          type: string
      required:
      - input_tokens
      - cache_creation
      - cache_creation_input_tokens
      - cache_read_input_tokens
      - output_tokens
      - output_tokens_details
      - service_tier
      additionalProperties: true
    MessageReply:
      type: object
      properties:
        id:
          type: string
        type:
          type: string
        role:
          type: string
        model:
          type: string
        content:
          type: array
          items:
            type: object
          description: Blocks of `text`, `tool_use` and `thinking`.
        stop_reason:
          type: string
        stop_sequence:
          anyOf:
          - type: string
          - type: 'null'
          description: The one that ended the reply.
        stop_details:
          anyOf:
          - type: object
          - type: 'null'
          description: Of a refusal.
        usage:
          $ref: '#/components/schemas/MessageUsage'
      required:
      - id
      - type
      - role
      - model
      - content
      - stop_reason
      - stop_sequence
      - stop_details
      - usage
      additionalProperties: true
    MessagesRequest:
      type: object
      properties:
        model:
          type: string
          maxLength: 256
          description: Under a model's URL it is only echoed.
        messages:
          description: A last message from the assistant is continued.
          anyOf:
          - type: array
            items:
              type: object
              properties:
                role:
                  enum:
                  - user
                  - assistant
                  - system
                content:
                  anyOf:
                  - type: string
                  - type: array
                    items:
                      type: object
              required:
              - role
              - content
            minItems: 1
        system:
          description: The system prompt.
          anyOf:
          - type: string
          - type: array
            items:
              type: object
          - type: 'null'
        tools:
          description: Tools to call.
          anyOf:
          - type: array
            items:
              type: object
          - type: 'null'
        tool_choice:
          description: "`auto`, the default, calls one tool unless the last block is a tool's result."
          anyOf:
          - type: object
          - type: 'null'
        output_config:
          description: Its `format` holds a JSON Schema.
          anyOf:
          - type: object
          - type: 'null'
        output_format:
          description: The older place for that format.
          anyOf:
          - type: object
          - type: 'null'
        thinking:
          description: Only a script thinks.
          anyOf:
          - type: object
          - type: 'null'
        max_tokens:
          type: integer
          minimum: 0
          description: The most tokens in the reply.
        stop_sequences:
          description: Cut the text before any of these.
          anyOf:
          - type: array
            items:
              type: string
          - type: 'null'
        temperature:
          type:
          - number
          - 'null'
          default: 1.0
          minimum: 0.0
          maximum: 1.0
          description: Below 1 sharpens the distribution; 0 is greedy.
        top_k:
          type:
          - integer
          - 'null'
          default: 0
          minimum: -1
          description: Keep the k likeliest tokens; 0 or -1 keeps all.
        top_p:
          type:
          - number
          - 'null'
          default: 1.0
          minimum: 0.0
          maximum: 1.0
          description: Keep the fewest tokens that add up to this share.
        stream:
          type:
          - boolean
          - 'null'
          default: false
          description: Send server-sent events as the tokens are made.
        seed:
          type:
          - integer
          - 'null'
          minimum: -9223372036854775808
          maximum: 18446744073709551615
          description: Fixes the draws. A negative one is taken modulo 2**64.
        min_tokens:
          type:
          - integer
          - 'null'
          default: 0
          minimum: 0
          description: The reply cannot end until this many are out.
        ignore_eos:
          type:
          - boolean
          - 'null'
          default: false
          description: Go on after a stop token, to the token limit.
      required:
      - max_tokens
      - messages
      - model
      additionalProperties: true
    CountTokensReply:
      type: object
      properties:
        input_tokens:
          type: integer
      required:
      - input_tokens
      additionalProperties: true
    CountTokensRequest:
      type: object
      properties:
        model:
          type: string
          maxLength: 256
          description: Under a model's URL it is only echoed.
        messages:
          description: A last message from the assistant is continued.
          anyOf:
          - type: array
            items:
              type: object
              properties:
                role:
                  enum:
                  - user
                  - assistant
                  - system
                content:
                  anyOf:
                  - type: string
                  - type: array
                    items:
                      type: object
              required:
              - role
              - content
            minItems: 1
        system:
          description: The system prompt.
          anyOf:
          - type: string
          - type: array
            items:
              type: object
          - type: 'null'
        tools:
          description: Tools to call.
          anyOf:
          - type: array
            items:
              type: object
          - type: 'null'
        tool_choice:
          description: "`auto`, the default, calls one tool unless the last block is a tool's result."
          anyOf:
          - type: object
          - type: 'null'
        output_config:
          description: Its `format` holds a JSON Schema.
          anyOf:
          - type: object
          - type: 'null'
        output_format:
          description: The older place for that format.
          anyOf:
          - type: object
          - type: 'null'
        thinking:
          description: Only a script thinks.
          anyOf:
          - type: object
          - type: 'null'
      required:
      - messages
      - model
      additionalProperties: true
    GenerateContentReply:
      type: object
      properties:
        candidates:
          type: array
          items:
            type: object
          description: Each has `content` and a `finishReason`.
        usageMetadata:
          type: object
        modelVersion:
          type: string
        responseId:
          type: string
      required:
      - candidates
      - usageMetadata
      - modelVersion
      - responseId
      additionalProperties: true
    GenerateContentRequest:
      type: object
      properties:
        contents:
          description: A last turn from the model is continued.
          anyOf:
          - type: array
            items:
              type: object
          - type: object
          - type: 'null'
        systemInstruction:
          description: The system prompt.
          anyOf:
          - type: object
          - type: 'null'
        tools:
          description: With `functionDeclarations` to call.
          anyOf:
          - type: array
            items:
              type: object
          - type: object
          - type: 'null'
        toolConfig:
          description: Whether to call one.
          anyOf:
          - type: object
          - type: 'null'
        generationConfig:
          description: Sampling, schemas and thinking.
          anyOf:
          - type: object
          - type: 'null'
      additionalProperties: true
    TotalTokensReply:
      type: object
      properties:
        totalTokens:
          type: integer
        promptTokensDetails:
          type: array
          items:
            type: object
      required:
      - totalTokens
      - promptTokensDetails
      additionalProperties: true
    EmbedContentReply:
      type: object
      properties:
        embedding:
          type: object
          description: With `values`.
      required:
      - embedding
      additionalProperties: true
    EmbedContentRequest:
      type: object
      properties:
        content:
          description: Its `parts` make one text.
          anyOf:
          - type: object
      required:
      - content
      additionalProperties: true
    BatchEmbedReply:
      type: object
      properties:
        embeddings:
          type: array
          items:
            type: object
      required:
      - embeddings
      additionalProperties: true
    BatchEmbedRequest:
      type: object
      properties:
        requests:
          description: Each is a body for `embedContent`.
          anyOf:
          - type: array
            items:
              type: object
      required:
      - requests
      additionalProperties: true
  responses:
    Error:
      description: An error.
      content:
        application/json:
          schema:
            $ref: '#/components/schemas/ErrorReply'
    AnthropicError:
      description: An error.
      content:
        application/json:
          schema:
            $ref: '#/components/schemas/AnthropicErrorReply'
    GeminiError:
      description: An error.
      content:
        application/json:
          schema:
            $ref: '#/components/schemas/GeminiErrorReply'
    OllamaError:
      description: An error.
      content:
        application/json:
          schema:
            $ref: '#/components/schemas/OllamaErrorReply'
  securitySchemes:
    apiKey:
      type: http
      scheme: bearer
    api-key:
      type: apiKey
      in: header
      name: api-key
    x-api-key:
      type: apiKey
      in: header
      name: x-api-key
    x-goog-api-key:
      type: apiKey
      in: header
      name: x-goog-api-key
